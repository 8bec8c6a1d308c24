use super::*;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

fn rendered(written: &str, is_latex: bool) -> Statement {
    let nowhere = Path::new("/nonexistent");
    Statement::render(Job {
        written: written.into(),
        is_latex,
        files: Files::new(nowhere, nowhere, "/files", Medium::Screen),
    })
}

/// Without its tags and blanks.
fn words(statement: &Statement) -> String {
    pattern(r"<[^>]*>|\s").replace_all(&statement.html, "").into_owned()
}

#[test]
fn latex_keeps_its_words() {
    for (latex, wanted) in [
        ("\\problemname{X}% gone\nSay ``\\texttt{a\\_b --x}'' -- 5\\%.", "Say“a_b--x”–5%."),
        ("1\n+ 2\n\n> 3\n\n4. *b* &amp;", "1+2&gt;34.*b*&amp;amp;"),
        (r#"\v{S}\v s \c{c} \"o 3\texttimes 4 \mbox{a b}"#, "S\u{30c}s\u{30c}c\u{327}o\u{308}3×4ab"),
        (r"a\\[2mm]b $$\begin{aligned}c\\[2mm]d\end{aligned}$$", "abcd"),
        (r"\def\v{2}\newcommand{\twice}[1]{#1#1}\twice{a} $|t| \le \v$ $\$5$", "aa|t|≤2$5"),
        (r"$\boxed{x} \mod 3 \mbox{ if $y>0$} a \texttimes b$", "xmod3ify&gt;0a×b"),
        (
            r"See \ref{b}. \begin{figure}\caption{A}\end{figure}\begin{figure}\caption{B}\label{b}\end{figure}",
            "See2.Figure1:AFigure2:B",
        ),
        (r"\begin{equation}x\label{eq:a}\end{equation} by \eqref{eq:a}", "x(1)by(1)"),
        (r"\begin{enumerate}[(a)]\item\item\label{x}\end{enumerate}\ref{x}\iffalse \file\fi\end{document}c", "b"),
        (r"\begin{Input}One\end{Input}\ifplastex web\else paper\fi", "InputOneweb"),
    ] {
        let statement = rendered(latex, true);
        assert_eq!(words(&statement).replace("&nbsp;", ""), wanted);
        assert_eq!(statement.faults, [""; 0]);
    }
}

#[test]
fn latex_keeps_its_structure() {
    for (latex, wanted) in [
        (
            r"\begin{itemize}\item {\bf one}\item\begin{enumerate}\item two\end{enumerate}\end{itemize}",
            "<ul><li><strong>one</strong></li><li><ol type=\"1\"><li>two</li></ol>",
        ),
        (
            r"\begin{tabular}{|l|l|}\hline\multicolumn{2}{c}{a}\\ b\&c & d\\\hline\end{tabular}",
            r#"<tr><td colspan="2">a</td></tr><tr><td>b&amp;c</td><td>d</td></tr></tbody>"#,
        ),
        (r"${n \choose k}$", r#"<mfrac linethickness="0"><mi>n</mi><mi>k</mi>"#),
        (r"$$\begin{array}{r}1\end{array}$$", "text-align:right"),
    ] {
        let html = rendered(latex, true).html;
        assert!(html.contains(wanted), "{html}");
    }
}

#[test]
fn markdown_keeps_its_words() {
    for (markdown, wanted) in [
        ("A vector<int> of <b>it</b>.\n\n<title>\n\nEnd", "Avector&lt;int&gt;ofit.&lt;title&gt;End"),
        ("$$\na\n+ b\n=\nc\n$$\n\n\\[\nd\n- e\n\\]", "a+b=cd−e"),
        (r"\(a \le n\), $ 1 \le n $, a\[i\], `\(x\)` and $ 5 or $ 6", r"a≤n,1≤n,a[i],\(x\)and$5or$6"),
        ("```\n$$\n\\(x\\)\n$$\n```", r"$$\(x\)$$"),
    ] {
        assert_eq!(words(&rendered(markdown, false)), wanted);
    }
}

#[test]
fn a_bar_in_a_formula_parts_no_cells_and_a_price_is_no_formula() {
    let statement = rendered("| $|a|$ | Cost |\n|-|-|\n| $|s| \\le 10$ | 3 |\n|5$|10$|", false);
    assert_eq!(words(&statement), "|a|Cost|s|≤1035$10$");
    assert_eq!(statement.html.matches("<td>").count(), 4);
}

#[test]
fn what_cannot_be_shown_is_reported() {
    for (written, is_latex, wanted) in [
        (r"$\nosuch$", false, r"the formula `\nosuch` is shown as it was written"),
        (r"\nosuch{a}", true, r"`\nosuch` is not known"),
        (r"\ref{a}", true, "`a` is no label"),
        (r"\begin{tikzpicture}\draw;\end{tikzpicture}", true, "`tikzpicture` is a drawing"),
        ("<img src='a.png'>", false, "`a.png` is no file"),
        ("![a](https://example.com/a.png)", false, "is only linked to"),
        (r"\def\a{\a}\a", true, r"`\a` is not known"),
    ] {
        let faults = rendered(written, is_latex).faults;
        assert!(faults.len() == 1 && faults[0].contains(wanted), "{written}: {faults:?}");
    }
}

#[test]
fn nothing_in_a_statement_can_act() {
    let written = "<math style='position:fixed;color:red' onclick='x'></math>[a](data:text/html,x) [b](javascript:x)";
    let html = rendered(written, false).html;
    assert!(!["position", "onclick", "href"].iter().any(|it| html.contains(it)), "{html}");
}

const PIECES: &str =
    r#"\ { } $ é \begin{tabular} \end{tabular} \verb \" [ & \\ \item \emph % \def \ref \begin{itemize} #1"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn broken_markup_never_loses_the_words_before_it(pieces in vec(proptest::sample::select(Vec::from_iter(PIECES.split(' '))), 0..30), is_latex: bool) {
        let statement = rendered(&format!("Words {}", pieces.concat()), is_latex);
        prop_assert!(words(&statement).starts_with("Words"));
    }
}
