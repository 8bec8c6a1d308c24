//! Keeps only the HTML that cannot act, and points its links and pictures at the files that the site serves.

use super::files::Files;
use std::{
    borrow::Cow,
    sync::{Arc, Mutex, PoisonError},
};

pub(super) const MATH_TAGS: &str = "math mi mn mo mrow ms mspace mtext msub msup msubsup munder mover munderover mfrac msqrt mroot \
    mstyle mpadded mphantom mtable mtr mtd merror semantics menclose mmultiscripts mprescripts";
const MATH_ATTRIBUTES: &str = "display mathvariant stretchy symmetric displaystyle scriptlevel linethickness movablelimits \
    largeop accent accentunder minsize maxsize lspace rspace form width height depth voffset notation columnspan style";
/// None of them can move a formula over the page, or load anything.
const STYLES: &str = "text-align justify-items color width padding-left padding-right padding-top padding-bottom \
    border-left border-right border-top border-bottom";
const CLASSES: [(&str, &[&str]); 2] = [
    ("span", &["long", "math-core-sans-serif-font", "math-core-serif-font"]),
    ("mrow", &["menclose-updiagonalstrike", "menclose-downdiagonalstrike", "menclose-horizontalstrike"]),
];

/// Returns the files with those adopted that the HTML refers to.
pub(super) fn clean(html: &str, files: Files) -> (String, Files) {
    let files = Arc::new(Mutex::new(files));
    let for_the_filter = files.clone();
    let mut cleaner = ammonia::Builder::default();
    cleaner.add_tags(MATH_TAGS.split_whitespace()).add_url_schemes(["data"]).add_tag_attributes("ol", ["type"]);
    for tag in MATH_TAGS.split_whitespace() {
        cleaner.add_tag_attributes(tag, MATH_ATTRIBUTES.split_whitespace());
    }
    for (tag, classes) in CLASSES {
        cleaner.add_allowed_classes(tag, classes);
    }
    cleaner.filter_style_properties(STYLES.split_whitespace().collect());
    cleaner.attribute_filter(move |_, attribute, value| match attribute {
        "src" | "href" => {
            let mut files = for_the_filter.lock().unwrap_or_else(PoisonError::into_inner);
            files.address_of(value, attribute == "src").map(Cow::Owned)
        }
        _ => Some(value.into()),
    });
    let html = cleaner.clean(html).to_string();
    let files = files.lock().unwrap_or_else(PoisonError::into_inner).clone();
    (html, files)
}
