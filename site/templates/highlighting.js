// Cuts a program into tokens for the editor to colour. It knows nothing of the page.
/* oxlint-disable no-unused-vars -- editor.js uses these functions, and the server joins the two files. */
"use strict";

/** @typedef {{ extensions: string[], lineComment: string, pattern: RegExp, keywords: Set<string> }} Syntax */
/** @typedef {{ kind: string, text: string, start: number }} Token  Plain text has the kind "". */

// A pattern that can run far also matches when its end is missing. So nothing is read twice, and time is linear.
const SLASH_COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/;
const HASH_COMMENT = /#.*/;
const SHELL_COMMENT = /(?<!\S)#.*/;
const QUOTED = /"(?:\\[^]|[^"\\\n])*"?|'(?:\\[^]|[^'\\\n])*'?/;
const TRIPLE_QUOTED = /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)/;
const BACK_QUOTED = /`[^`]*`?/;
const RUST_STRING = /b?r(?<hashes>#{0,8})"[^]*?(?:"\k<hashes>|$)|"(?:\\[^]|[^"\\])*"?/;
const RUST_CHARACTER = /'(?:\\.[^'\n]{0,8}|[^'\\\n])'/; // Short and closed, unlike a lifetime.
const NUMBER_WORD_OR_BRACKET = /(?<number>\d(?:[eE][+-]|['.](?=\d)|\w)*)|(?<word>#?[\w$]+)|(?<bracket>[()[\]{}])/;

const C_KEYWORDS = `#define #elif #else #endif #if #ifdef #ifndef #include #pragma #undef NULL auto bool break case char
  const continue default do double else enum extern false float for goto if inline int long register restrict return
  short signed sizeof static struct switch true typedef union unsigned void volatile while`;

const SYNTAXES = [
  { extensions: "c", comment: SLASH_COMMENT, strings: [QUOTED], keywords: C_KEYWORDS },
  { extensions: "cpp cc cxx c++ C h hpp", comment: SLASH_COMMENT, strings: [QUOTED],
    keywords: `${C_KEYWORDS} catch class concept constexpr decltype delete explicit friend mutable namespace new
      noexcept nullptr operator override private protected public requires template this throw try typename using
      virtual` },
  { extensions: "rs", comment: SLASH_COMMENT, strings: [RUST_STRING, RUST_CHARACTER],
    keywords: `Self as async await break const continue crate dyn else enum extern false fn for if impl in let loop
      match mod move mut pub ref return self static struct super trait true type unsafe use where while` },
  { extensions: "java", comment: SLASH_COMMENT, strings: [TRIPLE_QUOTED, QUOTED],
    keywords: `abstract assert boolean break byte case catch char class continue default do double else enum extends
      false final finally float for if implements import instanceof int interface long new null package private
      protected public record return short static super switch synchronized this throw throws true try var void
      volatile while yield` },
  { extensions: "py py2 py3 ipynb", comment: HASH_COMMENT, strings: [TRIPLE_QUOTED, QUOTED],
    keywords: `False None True and as assert async await break class continue def del elif else except finally for from
      global if import in is lambda nonlocal not or pass raise return try while with yield` },
  { extensions: "js mjs cjs", comment: SLASH_COMMENT, strings: [BACK_QUOTED, QUOTED],
    keywords: `async await break case catch class const continue default delete do else export extends false finally
      for function if import in instanceof let new null of return static super switch this throw true try typeof
      undefined var void while yield` },
  { extensions: "go", comment: SLASH_COMMENT, strings: [BACK_QUOTED, QUOTED],
    keywords: `break case chan const continue default defer else fallthrough false for func go goto if import interface
      map nil package range return select struct switch true type var` },
  { extensions: "kt", comment: SLASH_COMMENT, strings: [TRIPLE_QUOTED, QUOTED],
    keywords: `as break catch class companion const continue data do else enum false finally for fun if import in
      interface is null object open override package private return sealed super this throw true try typealias val var
      when while` },
  { extensions: "sh Makefile makefile", comment: SHELL_COMMENT, strings: [QUOTED],
    keywords: "case do done elif else esac exec exit export fi for function if in local return then until while" },
  { extensions: "ctd viva", comment: HASH_COMMENT, strings: [QUOTED],
    keywords: "ASSERT ELSE END EOF FLOAT IF INT NEWLINE REGEX REP REPI SET SPACE STRING UNIQUE UNSET WHILE WHILEI" },
].map(({ extensions, comment, strings, keywords }) => {
  const anyString = strings.map((string) => string.source).join("|");
  return {
    extensions: extensions.split(" "),
    lineComment: comment === SLASH_COMMENT ? "//" : "#",
    pattern: new RegExp(`(?<comment>${comment.source})|(?<string>${anyString})|${NUMBER_WORD_OR_BRACKET.source}`, "g"),
    keywords: new Set(keywords.split(/\s+/)),
  };
});

/** By the first extension that is known, or else by a guess. @param {string[]} extensions @param {string} text */
function syntaxFor(extensions, text) {
  const looksLikeC = /;$|\) ?\{|^#include|^\/[/*]/m.test(text) && !/^(?:def |print\()/m.test(text);
  const guess = looksLikeC ? "cpp" : "py";
  const known = [...extensions, guess].flatMap((wanted) => SYNTAXES.filter((it) => it.extensions.includes(wanted)));
  return known[0];
}

/** The tokens, joined, are exactly the text. @param {string} text @param {Syntax} syntax */
function tokenise(text, syntax) {
  /** @type {Token[]} */
  const tokens = [];
  let done = 0;
  for (const match of text.matchAll(syntax.pattern)) {
    const kind = ["comment", "string", "number", "bracket"].find((group) => match.groups?.[group]);
    if (!kind && !syntax.keywords.has(match[0])) continue;
    if (done < match.index) tokens.push({ kind: "", text: text.slice(done, match.index), start: done });
    tokens.push({ kind: kind ?? "keyword", text: match[0], start: match.index });
    done = match.index + match[0].length;
  }
  tokens.push({ kind: "", text: text.slice(done), start: done });
  return tokens;
}

/** The bracket beside the caret and its partner, or nothing. @param {Token[]} tokens @param {number} caret */
function bracketsAt(tokens, caret) {
  /** @type {Token[]} */
  const unclosed = [];
  for (const token of tokens.filter((it) => it.kind === "bracket")) {
    if ("([{".includes(token.text)) {
      unclosed.push(token);
      continue;
    }
    const opening = unclosed.pop();
    if (!opening || !["()", "[]", "{}"].includes(opening.text + token.text)) continue;
    if ([opening, token].some(({ start }) => start === caret || start === caret - 1)) return [opening, token];
  }
  return [];
}
