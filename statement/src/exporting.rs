//! A statement as the files of a legacy ICPC package: LaTeX for problemtools, and a page or a PDF for DOMjudge.

use super::{
    ProblemSet, Sheet, Statement,
    files::{Files, Medium, extension},
    markdown,
};
use anyhow::Result;
use assize_judge::{Package, Problem};
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};
use std::{fs, path::Path};

const FOLDER: &str = "problem_statement";
/// The pictures that LaTeX can read.
const PICTURES: [&str; 4] = ["png", "jpg", "jpeg", "pdf"];

fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '{' | '}' | '$' | '&' | '#' | '%' | '_' => format!("\\{letter}"),
        // After a command, a bracket would open its option.
        '[' => "{[}".into(),
        other => String::from(other),
    };
    text.chars().map(escape).collect()
}

/// `picture` gives the name in the package of one that LaTeX can show.
fn from_markdown(written: &str, mut picture: impl FnMut(&str) -> Option<String>) -> String {
    let prepared = markdown::prepared(written);
    let mut events = markdown::events(&prepared);
    let mut latex = String::new();
    let mut is_verbatim = false;
    let mut is_first_cell = true;
    while let Some(event) = events.next() {
        latex += &match event {
            Event::Text(text) if is_verbatim => text.replace(r"\end{verbatim}", r"\end {verbatim}"),
            Event::Text(text) => escaped(&text),
            Event::Code(code) => format!(r"\texttt{{{}}}", escaped(&code)),
            Event::InlineMath(formula) => format!("${formula}$"),
            Event::DisplayMath(formula) => format!(r"\[{formula}\]"),
            Event::Html(html) | Event::InlineHtml(html) => escaped(&markdown::without_known_tags(&html)),
            Event::Start(Tag::HtmlBlock) => {
                let lines = events.by_ref().map_while(|it| if let Event::Html(line) = it { Some(line) } else { None });
                let block = String::from_iter(lines.map(|line| line.into_string()));
                format!("{}\n\n", escaped(&markdown::without_known_tags(&block)))
            }
            Event::FootnoteReference(label) => format!(r"\textsuperscript{{{}}}", escaped(&label)),
            Event::SoftBreak => "\n".into(),
            Event::HardBreak => "\\newline\n".into(),
            Event::Start(Tag::Image { dest_url, .. }) => {
                let description = escaped(&markdown::description(&mut events));
                picture(&dest_url)
                    .map_or(description, |name| format!(r"\includegraphics[width=0.6\textwidth]{{{name}}}"))
            }
            Event::Start(Tag::TableCell) if !std::mem::take(&mut is_first_cell) => " & ".into(),
            Event::Start(tag) => {
                is_verbatim = matches!(tag, Tag::CodeBlock(_));
                is_first_cell |= matches!(tag, Tag::TableHead | Tag::TableRow);
                opening(&tag)
            }
            Event::End(tag) => {
                is_verbatim = false;
                closing(tag).into()
            }
            Event::Rule | Event::TaskListMarker(_) => String::new(),
        };
    }
    latex
}

fn opening(tag: &Tag) -> String {
    match tag {
        Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => r"\section*{".into(),
        Tag::Heading { .. } => r"\subsection*{".into(),
        Tag::Emphasis => r"\emph{".into(),
        Tag::Strong => r"\textbf{".into(),
        Tag::BlockQuote(_) => "\\begin{quote}\n".into(),
        Tag::CodeBlock(_) => "\\begin{verbatim}\n".into(),
        Tag::List(Some(_)) => "\\begin{enumerate}\n".into(),
        Tag::List(None) => "\\begin{itemize}\n".into(),
        Tag::Item => r"\item ".into(),
        Tag::Table(columns) => format!("\\begin{{tabular}}{{|{}}}\n\\hline\n", "l|".repeat(columns.len())),
        Tag::FootnoteDefinition(label) => format!(r"\textsuperscript{{{}}}", escaped(label)),
        _ => String::new(),
    }
}

fn closing(tag: TagEnd) -> &'static str {
    match tag {
        TagEnd::Heading(_) => "}\n\n",
        TagEnd::Emphasis | TagEnd::Strong => "}",
        TagEnd::Paragraph => "\n\n",
        TagEnd::BlockQuote(_) => "\\end{quote}\n\n",
        TagEnd::CodeBlock => "\\end{verbatim}\n\n",
        TagEnd::List(true) => "\\end{enumerate}\n\n",
        TagEnd::List(false) => "\\end{itemize}\n\n",
        TagEnd::Item => "\n",
        TagEnd::TableHead | TagEnd::TableRow => " \\\\ \\hline\n",
        TagEnd::Table => "\\end{tabular}\n\n",
        _ => "",
    }
}

fn add_latex(package: &mut Package, problem: &Problem, statement: &Statement) -> Result<()> {
    let body = match problem.read_statement()? {
        Some((path, written)) => {
            let folder = path.parent().unwrap_or(&path);
            // Only what students may have is among the statement's files.
            for file in statement.files.values() {
                if let Ok(beside) = file.path.strip_prefix(folder) {
                    package.add(format!("{FOLDER}/{}", beside.display()), fs::read(&file.path)?.into());
                }
            }
            let files = Files::new(&problem.root, folder, "", Medium::Paper);
            let picture = |written: &str| {
                let path = files.find(written).filter(|path| statement.files.values().any(|file| file.path == *path));
                let name = path.as_deref().and_then(|path| path.strip_prefix(folder).ok()).and_then(Path::to_str);
                let name = name.filter(|name| {
                    PICTURES.contains(&&*extension(name.as_ref())) && escaped(name).replace("\\_", "_") == **name
                });
                if name.is_none() {
                    package
                        .cautions
                        .push(format!("its LaTeX statement leaves out the picture {written}; use PNG, JPEG or PDF"));
                }
                name.map(String::from)
            };
            if extension(&path) == "tex" { written } else { from_markdown(&written, picture) }
        }
        None => String::new(),
    };
    let title = if body.contains(r"\problemname") {
        String::new()
    } else {
        format!("\\problemname{{{}}}\n\n", escaped(&problem.title))
    };
    package.add_text(format!("{FOLDER}/problem.en.tex"), format!("{title}{}\n", body.trim_end()));
    Ok(())
}

/// Adds the statement and the attachments. `seconds` is the time limit.
pub fn add_to(package: &mut Package, problem: &Problem, seconds: f64) -> Result<()> {
    let statement = Statement::of(problem, "")?;
    add_latex(package, problem, &statement)?;
    for name in &statement.attachments {
        package.add(format!("attachments/{name}"), fs::read(&statement.files[name].path)?.into());
    }
    if statement.has_pdf {
        package.add("problem.pdf", fs::read(&statement.files[Statement::PDF_NAME].path)?.into());
        return Ok(());
    }
    let mut sheet = Sheet::of(problem)?;
    sheet.seconds = Some(seconds);
    package.cautions.extend(sheet.faults.clone());
    let page = ProblemSet { title: problem.title.clone(), date: None, has_cover: false, sheets: vec![sheet] };
    package.add_text("problem.html", page.html()?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_keeps_its_structure_and_its_text_stays_text() {
        let written = "## In_put\n\n50% of $a_i$ in `x{1}` and vector<int><br>\n\n- [a]\n\n|n|m|\n|-|-|\n|1|2|\n\n![a tree](t.png) ![a leaf](l.svg)";
        let latex = from_markdown(written, |name| name.ends_with("png").then(|| name.into()));
        for part in [
            r"\section*{In\_put}",
            r"50\% of $a_i$ in \texttt{x\{1\}} and vector\textless{}int\textgreater{}",
            r"\item {[}a]",
            "n & m \\\\ \\hline\n1 & 2 \\\\",
            "]{t.png} a leaf",
        ] {
            assert!(latex.contains(part), "{part} in {latex}");
        }
        assert!(!latex.contains("br"), "{latex}");
    }
}
