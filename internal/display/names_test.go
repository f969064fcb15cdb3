package display_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tracemend/tracemend/internal/display"
)

func TestShortNamesKeepWhatMatters(t *testing.T) {
	const fill = "void at::native::vectorized_elementwise_kernel<4, at::native::FillFunctor<float>, at::detail::Array<char*, 1> >(int, at::native::FillFunctor<float>)"
	for _, c := range []struct {
		name  string
		width int
		want  string
	}{
		{"scale(float*)", 40, "scale(float*)"},
		{"void mul_mat_vec_q<(ggml_type)13, 1>(void const*, void const*, int const*)", 40, "mul_mat_vec_q<(ggml_type)13, 1>(...)"},
		{fill, 80, "vectorized_elementwise_kernel<4, FillFunctor<float>, Array<char*, 1>>(...)"},
		{fill, 50, "vectorized_elementwise_kernel<4, FillFunctor, ...>"},
		{fill, 40, "vectorized_ele...<..., FillFunctor, ...>"},
		{"std::enable_if<((8)>(0)), void>::type vllm::norm<8>(c10::Half*, float const*)", 40, "vllm::norm<8>(...)"},
		{"torch/nn/modules/module.py(1779): _call_impl", 40, ".../module.py(1779): _call_impl"},
		{"Memcpy HtoD (Pageable -> Device)", 30, "Memcpy HtoD (Pageable -> De..."},
	} {
		if got := new(display.Names).Short(c.name, c.width); got != c.want {
			t.Errorf("%q in %d: got %q, want %q", c.name, c.width, got, c.want)
		}
	}
}

func TestANameShowsWhereItDiffers(t *testing.T) {
	var names display.Names
	stem := "Cijk_Ailk_Bljk_" + strings.Repeat("SB_", 30)
	names.Short(stem+"MT128x64"+stem, 40)
	if got := names.Short(stem+"MT256x64"+stem, 40); !strings.Contains(got, "MT256") {
		t.Errorf("got %q", got)
	}
}

func TestShortNamesAreDistinctSafeAndFit(t *testing.T) {
	pieces := []string{"void ", "at::", "<", ">", "(", ")", ", ", "Functor", "é", "\x1b", "1", "2", "::", strings.Repeat("long", 12)}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 4))
		var names display.Names
		width, owners, stem := 24+random.IntN(60), map[string]string{}, ""
		for range random.IntN(20) {
			stem += pieces[random.IntN(len(pieces))]
		}
		for range 60 {
			name := fmt.Sprint(stem, pieces[random.IntN(len(pieces))], stem, pieces[random.IntN(len(pieces))])
			short := names.Short(name, width)
			if owner, taken := owners[short]; taken && owner != name {
				t.Fatalf("%q and %q both read %q", owner, name, short)
			}
			if utf8.RuneCountInString(short) > width || short != display.Safe(short) {
				t.Fatalf("%q in %d is %q", name, width, short)
			}
			owners[short] = name
		}
	}
}
