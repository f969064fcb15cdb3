package console

import "strings"

// signalNames has the C library's words for SIGSEGV, SIGABRT, SIGKILL, SIGBUS, SIGILL and
// SIGFPE, a row for each language. A shell prints these words, and no number.
//
//nolint:misspell // they are not English
var signalNames = []string{
	"Segmentation fault|Aborted|Killed|Bus error|Illegal instruction|Floating point exception",
	"Violació de segment|Avortat|Matat|Error de bus|La instrucció no és permesa|Excepció de coma flotant",                                                                                                      // ca
	"Neoprávněný přístup do paměti (SIGSEGV)|Neúspěšně ukončen (SIGABRT)|Zabit (SIGKILL)|Chyba na sběrnici (neplatná adresa) (SIGBUS)|Nedovolená instrukce (SIGILL)|Výjimka v pohyblivé řádové čárce (SIGFPE)", // cs
	"Segmentfejl|Afbrudt (SIGABRT)|Dræbt|Busfejl|Ulovlig instruktion (SIGILL)|Undtagelsestilfælde ved flydende taloperation",                                                                                   // da
	"Speicherzugriffsfehler|Abgebrochen|Getötet|Bus-Zugriffsfehler|Ungültiger Maschinenbefehl|Gleitkomma-Ausnahme",                                                                                             // de
	"Violación de segmento|Abortado|Terminado (killed)|Error del bus|Instrucción ilegal|Excepción de coma flotante",                                                                                            // es
	"Muistialueen ylitys|Keskeytetty|Tapettu|Väylävirhe|Virheellinen käsky|Liukulukupoikkeus",                                                                                                                  // fi
	"Erreur de segmentation|Abandon|Processus arrêté|Erreur du bus|Instruction non permise|Exception en point flottant",                                                                                        // fr
	"Szegmentálási hiba|Félbeszakítva|Kilőve|Busz hiba|Érvénytelen utasítás|Lebegőpontos kivétel",                                                                                                              // hu
	"Errore di segmentazione|Annullato|Ucciso|Errore di bus|Istruzione non consentita|Eccezione in virgola mobile",                                                                                             // it
	"Segmentation fault|中止|強制終了|バスエラー|Illegal instruction|浮動小数点例外",                                                                                                                                             // ja
	"세그멘테이션 오류|중지됨|죽었음|버스 오류|명령어가 잘못됨|부동 소수점 예외",                                                                                                                                                               // ko
	"Minnesegmentsfeil|Avbrutt (SIGABRT)|Drept|Bussfeil|Ulovlig instruksjon (SIGILL)|Unntakstilfelle ved flyttallsoperasjon",                                                                                   // nb
	"Segmentatiefout|Afgebroken|Geëlimineerd|Busfout|Ongeldige instructie|Drijvendekomma-berekeningsfout",                                                                                                      // nl
	"Naruszenie ochrony pamięci|Przerwane|Unicestwiony|Błąd szyny|Błędna instrukcja|Błąd w obliczeniach zmiennoprzecinkowych",                                                                                  // pl
	"Falta de segmentação|Abortado|Morto|Erro de bus|Instrução ilegal|Excepção de vírgula flutuante",                                                                                                           // pt
	"Falha de segmentação|Abortado|Morto|Erro no barramento|Instrução ilegal|Exceção de ponto flutuante",                                                                                                       // pt_BR
	"Ошибка сегментирования|Аварийный останов|Убито|Ошибка шины|Недопустимая инструкция|Исключение в операции с плавающей точкой",                                                                              // ru
	"Segmenteringsfel|Avbruten (SIGABRT)|Dödad|Bussfel|Otillåten instruktion|Flyttalsfel",                                                                                                                      // sv
	"Parçalama arızası|İptal edildi|Süreç durduruldu|Veri yolu hatası|Yönerge kuraldışı|Gerçel sayı istisnası",                                                                                                 // tr
	"Помилка адресування|Перервано|Вбито|Помилка каналу обміну даними|Помилкова інструкція|Помилка обчислень з рухомою комою",                                                                                  // uk
	"Lỗi phân đoạn|Bị hủy bỏ|Bị buộc kết thúc|Lỗi bus|Chỉ lệnh không hợp lệ|Ngoại lệ dấu chấm động",                                                                                                            // vi
	"段错误|已放弃|已杀死|总线错误|非法指令|浮点数例外",                                                                                                                                                                              // zh_CN
	"程式記憶體區段錯誤|中止|強制結束|匯流排錯誤|無效指令|浮點數例外",                                                                                                                                                                       // zh_TW
}

// signalSymbols is the order of the columns of signalNames, and signalNumbers has their numbers on Linux.
var (
	signalSymbols = []string{"SIGSEGV", "SIGABRT", "SIGKILL", "SIGBUS", "SIGILL", "SIGFPE"}
	signalNumbers = []string{"11", "6", "9", "7", "4", "8"}
)

// zshNames is a row like those of signalNames, and a word that zsh has beside them.
const zshNames, zshAbort = "segmentation fault|abort|killed|bus error|illegal hardware instruction|floating point exception", "IOT instruction"

// symbolOf returns "SIGABRT" for any name or number of that signal, or "" for a signal that is not known.
func symbolOf(name string) string {
	if name == zshAbort {
		return "SIGABRT"
	}
	rows := append([]string{strings.Join(signalSymbols, "|"), strings.Join(signalNumbers, "|"), zshNames}, signalNames...)
	for _, row := range rows {
		for column, known := range strings.Split(row, "|") {
			if known == name {
				return signalSymbols[column]
			}
		}
	}
	return ""
}

// signalCues returns a cue for each name of a signal, with a mark in front.
func signalCues(mark string) string {
	var cues []string
	for name := range strings.SplitSeq(strings.Join(signalNames, "|"), "|") {
		cue := mark + name
		if mark != atStart && len(cue) < shortestCue { // the shell pads it with spaces
			cue += " "
		}
		cues = append(cues, cue)
	}
	return strings.Join(cues, "|")
}
