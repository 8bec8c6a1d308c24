//! The commands that need no more than a line of a table.

/// Each stands for a text.
pub const LETTERS: &str = r"aa=å AA=Å o=ø O=Ø ae=æ AE=Æ oe=œ OE=Œ ss=ß l=ł L=Ł i=i j=j ldots=… dots=… textellipsis=… S=§ P=¶
    textless=< textgreater=> textbackslash=\ textbar=| textunderscore=_ textasciitilde=~ textasciicircum=^ textdollar=$
    textbraceleft={ textbraceright=} textquotesingle=' textasciigrave=` textquoteleft=‘ textquoteright=’ textendash=–
    textemdash=— texttimes=× textdiv=÷ textpm=± textminus=− textdegree=° textbullet=• textvisiblespace=␣ textmu=µ
    texttrademark=™ textregistered=® copyright=© textcopyright=© pounds=£ euro=€ texteuro=€ checkmark=✓ dag=†
    og=« fg=» guillemotleft=« guillemotright=» LaTeX=LaTeX TeX=TeX slash=/";

/// Each puts a combining mark on its argument.
pub const ACCENTS: &str = "\"=\u{308} '=\u{301} `=\u{300} ^=\u{302} ~=\u{303} .=\u{307} ==\u{304} v=\u{30c} u=\u{306} \
    c=\u{327} H=\u{30b} r=\u{30a} k=\u{328} d=\u{323} b=\u{331}";

/// Each gives its argument an HTML tag.
pub const STYLES: &str = "textbf=strong emph=em textit=em textsl=em texttt=code underline=u uline=u sout=s fbox=kbd \
    textsuperscript=sup textsubscript=sub text=span textrm=span textsf=span textsc=span textnormal=span textup=span \
    mbox=span hbox=span centerline=span";

/// Each gives the rest of its group an HTML tag.
pub const SWITCHES: &str = "bf=strong bfseries=strong em=em it=em itshape=em sl=em tt=code ttfamily=code";

/// Each sets only the layout on paper, and has so many arguments.
pub const LAYOUT: &str = "noindent=0 indent=0 centering=0 center=0 raggedright=0 raggedleft=0 hline=0 toprule=0 midrule=0 \
    bottomrule=0 hfill=0 vfill=0 smallskip=0 medskip=0 bigskip=0 newpage=0 clearpage=0 pagebreak=0 nopagebreak=0 tiny=0 \
    scriptsize=0 footnotesize=0 small=0 normalsize=0 large=0 Large=0 LARGE=0 huge=0 Huge=0 rm=0 sf=0 sc=0 rmfamily=0 \
    sffamily=0 scshape=0 normalfont=0 relax=0 protect=0 xspace=0 allowbreak=0 maketitle=0 nextsample=0 remainingsamples=0 \
    problemyamlname=0 vspace=1 hspace=1 cline=1 color=1 phantom=1 problemname=1 usepackage=1 documentclass=1 \
    usetikzlibrary=1 graphicspath=1 displaysample=1 setlength=2 addtolength=2";

/// Each shows its last argument, and has so many before it.
pub const WRAPPERS: &str =
    "textcolor=1 colorbox=1 scalebox=1 raisebox=1 parbox=1 resizebox=2 multirow=2 makebox=0 subfloat=0";

pub fn look_up(table: &'static str, command: &str) -> Option<&'static str> {
    table.split_ascii_whitespace().find_map(|entry| entry.strip_prefix(command)?.strip_prefix('='))
}
