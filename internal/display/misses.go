package display

import (
	"slices"

	"github.com/tracemend/tracemend/model"
)

// misses returns a sentence for each format that matched in no input. formats names those that did match.
func misses(inputs []model.Input, formats []string) (sentences []string) {
	var nearest []model.Miss
	for _, in := range inputs {
		for _, miss := range in.Misses {
			at := slices.IndexFunc(nearest, func(other model.Miss) bool { return other.Format == miss.Format })
			switch {
			case slices.Contains(formats, miss.Format):
			case at < 0:
				nearest, sentences = append(nearest, miss), append(sentences, miss.Sentence(in.Name))
			case miss.Reach > nearest[at].Reach:
				nearest[at], sentences[at] = miss, miss.Sentence(in.Name)
			}
		}
	}
	return sentences
}
