package model

import (
	"regexp"
	"strings"
	"sync"
)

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
	"中止|強制終了|バスエラー|浮動小数点例外",                                                                                                                                                                                    // ja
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

// signalReports has the lines that report a fatal signal. NAME stands for one of
// signalNames, SIGNAL for a signal's symbol, and NUMBER for its number on Linux.
var signalReports = []string{
	// Segmentation fault (core dumped)
	// Errore di segmentazione (core dump creato)
	`^NAME +[(（][^()]*(?i:core|dump|speicher|памят|核心|コア|코어|pamię|núcleo|memória|minne|geheugen|muisti|çekirdek)`,
	// run.sh: line 3:  4242 Killed                  ./app
	`[:：] ?\S+ \d+ ?\S{0,3}[:：] *\d+ NAME`,
	// [1]    86452 IOT instruction (core dumped)  ./app
	// zsh: bus error  ./app
	`^(?:\[\d+\][ +-]+(?:\d+ +)?|zsh: )(?i:NAME|IOT instruction|abort|illegal hardware instruction)(?: |$)`,
	// fish: Job 1, './solver' terminated by signal SIGSEGV (Address boundary error)
	`^fish: .* SIGNAL\b`,
	// srun: error: node1: task 0: Bus error
	// make: *** [Makefile:9: run] Segmentation fault (core dumped)
	`^(?:srun: error: .*: tasks? [\d,-]+:|g?make(?:\[\d+\])?: \*\*\* \[.*\]) NAME`,
	// mpirun noticed that process rank 0 with PID 0 on node n1 exited on signal 11 (Segmentation fault).
	`exited on signal \d+ \(`,
	// [n1:04242] Signal: Aborted (6)
	`\] Signal: NAME \(\d+\)`,
	// =   KILLED BY SIGNAL: 9 (Killed)
	// n1: rank 3 died from signal 11
	// Command terminated by signal 6
	// [n1:4242:0:4242] Caught signal 11 (Segmentation fault: address not mapped to object at address 0x8)
	`(?:KILLED BY SIGNAL:|rank \d+ died from signal|^Command terminated by signal|\] Caught signal|\(interrupted by signal) NUMBER\b`,
	// Thread 5 "relax" received signal SIGSEGV, Segmentation fault.
	`^(?:Thread [\d.]+(?: ".*")?|Program) (?:received|terminated with) signal SIGNAL\b`,
	// * thread #1, name = 'app', stop reason = signal SIGSEGV: invalid address
	// subprocess.CalledProcessError: Command './app' died with <Signals.SIGABRT: 6>.
	`(?:stop reason = signal |died with <Signals\.|process \d+ terminated with signal )SIGNAL\b`,
	// traceback : Signal 11 (SIGSEGV) received by PID 4242
	`Signal \d+ \(SIGNAL\) received by PID`,
	// *** SIGABRT received at time=1700000000 on cpu 3 ***
	`\*\*\* SIGNAL .*received`,
	// Fatal Python error: Aborted
	`^Fatal Python error: NAME`,
	// SIGSEGV: segmentation violation
	`^SIGNAL: (?:segmentation violation|abort|bus error|illegal instruction|floating-point exception)$`,
	// ollama.service: Main process exited, code=dumped, status=11/SEGV
	`code=(?:dumped|killed), status=NUMBER/`,
}

// bareSignal is the report that is only a word, after which newer shells pad and add the command.
// A program may print the same, so it counts only among the very last lines.
const bareSignal = `^NAME(?:$| {3,}\S)`

var (
	reportsSignal = signalPattern(signalReports...)
	namesSignal   = signalPattern(bareSignal)
)

func signalPattern(patterns ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		names := strings.NewReplacer("(", `\(`, ")", `\)`).Replace(strings.Join(signalNames, "|"))
		expand := strings.NewReplacer(
			"BY SIGNAL", "BY SIGNAL",
			"NAME", "(?:"+names+")",
			"SIGNAL", "SIG(?:SEGV|ABRT|KILL|BUS|ILL|FPE)",
			"NUMBER", "(?:4|6|7|8|9|11)",
		)
		return regexp.MustCompile(expand.Replace(strings.Join(patterns, "|")))
	})
}

// signal returns the first line after the last call that reports a fatal signal, or nil.
func (o *lastOutput) signal(lastCall SpanID) *Message {
	// A report is at the start of its line, and a line can be very long.
	const enough = 1 << 10
	for i, line := range o.lines {
		if line.span < lastCall {
			continue
		}
		m := line.Message
		m.Text = strings.TrimSpace(m.Text)
		start := m.Text[:min(len(m.Text), enough)]
		amongLast := i >= len(o.lines)-shownLines
		if reportsSignal().MatchString(start) || amongLast && namesSignal().MatchString(start) {
			return &m
		}
	}
	return nil
}
