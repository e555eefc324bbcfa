//! The element and attribute names that matter to links or to the scanner.

use crate::extract::search::LANES;

const SLOTS: usize = 256;

/// A name's first eight bytes as a number.
const fn word(name: &[u8]) -> u64 {
    let mut bytes = [0; 8];
    let length = if name.len() < 8 { name.len() } else { 8 };
    bytes.split_at_mut(length).0.copy_from_slice(name.split_at(length).0);
    u64::from_le_bytes(bytes)
}

/// The same for the name of this length that `text` starts with, in lowercase. A name has no control
/// character, so the bit that makes a letter lowercase turns nothing else into a known name.
#[inline(always)]
pub(super) fn lowercase_word(text: &[u8; LANES], length: usize) -> u64 {
    static MASKS: [u64; LANES + 1] = {
        let mut masks = [u64::MAX; LANES + 1];
        let mut length = 0;
        while length < 8 {
            masks[length] = (1 << (8 * length)) - 1;
            length += 1;
        }
        masks
    };
    (u64::from_le_bytes(text.as_chunks().0[0]) | u64::from_le_bytes([b'a' - b'A'; 8]))
        & MASKS[length]
}

#[inline(always)]
const fn slot(word: u64, factor: u64) -> usize {
    (word.wrapping_mul(factor) >> (u64::BITS - SLOTS.ilog2())) as usize
}

/// A factor that gives each word a slot of its own, found while compiling.
const fn perfect_factor<T>(names: &[(u64, T)]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut factor = ODD;
    let mut taken = [0; SLOTS];
    let mut index = 0;
    while index < names.len() {
        let word = names[index].0;
        let slot = slot(names[index].0, factor);
        if taken[slot] != 0 && taken[slot] != word {
            (factor, taken, index) = (factor.wrapping_mul(ODD), [0; SLOTS], 0);
        } else {
            taken[slot] = word;
            index += 1;
        }
    }
    factor
}

macro_rules! names {
    ($(#[$meta:meta])* $kind:ident { $($variant:ident = $($name:literal)|+,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(in crate::extract) enum $kind {
            $($variant,)*
            Other,
        }

        impl $kind {
            #[inline]
            pub(in crate::extract) fn from_lowercase(name: &[u8]) -> Self {
                match name {
                    $($($name)|+ => Self::$variant,)*
                    _ => Self::Other,
                }
            }

            /// For the [`lowercase_word`] of a name. One look-up in a table, with no branch. The word of a
            /// name of eight bytes or more can only tell that it is none of these.
            #[inline(always)]
            pub(super) fn from_word(name: u64) -> Self {
                const NAMES: &[(u64, $kind)] = &[$($((word($name), $kind::$variant),)+)*];
                const FACTOR: u64 = perfect_factor(NAMES);
                static TABLE: [(u64, $kind); SLOTS] = {
                    let mut table = [(0, $kind::Other); SLOTS];
                    let mut index = 0;
                    while index < NAMES.len() {
                        table[slot(NAMES[index].0, FACTOR)] = NAMES[index];
                        index += 1;
                    }
                    table
                };
                let (known, variant) = TABLE[slot(name, FACTOR)];
                std::hint::select_unpredictable(known == name, variant, Self::Other)
            }

            pub(in crate::extract) fn from_any_case(name: &[u8]) -> Self {
                let mut buffer = [0; 24];
                let Some(lowercase) = buffer.get_mut(..name.len()) else { return Self::Other };
                lowercase.copy_from_slice(name);
                lowercase.make_ascii_lowercase();
                Self::from_lowercase(lowercase)
            }
        }
    };
}

names! {
    /// Names that every use treats alike share a variant.
    Element {
        A = b"a",
        Area = b"area",
        Base = b"base",
        Body = b"body",
        Caption = b"caption",
        Cell = b"td" | b"th",
        Column = b"col" | b"colgroup",
        Embed = b"embed",
        FilterImage = b"feimage",
        Form = b"form",
        Frame = b"frame",
        Frameset = b"frameset",
        Head = b"head",
        Html = b"html",
        Iframe = b"iframe",
        Image = b"image",
        Img = b"img",
        Input = b"input",
        Link = b"link",
        Math = b"math",
        Meta = b"meta",
        Noscript = b"noscript",
        Object = b"object",
        Plaintext = b"plaintext",
        RawText = b"title" | b"textarea" | b"xmp" | b"noembed" | b"noframes",
        Recording = b"audio" | b"track",
        Rows = b"tr" | b"tbody" | b"thead" | b"tfoot",
        Script = b"script",
        Select = b"select",
        Source = b"source",
        Style = b"style",
        Svg = b"svg",
        Table = b"table",
        Template = b"template",
        Use = b"use",
        Video = b"video",
    }
}

names! {
    Attribute {
        Action = b"action",
        As = b"as",
        Background = b"background",
        Charset = b"charset",
        Content = b"content",
        Data = b"data",
        Disabled = b"disabled",
        FormAction = b"formaction",
        // The lazy-loading attributes. Event handlers get this name too, from `or_handler`.
        ForScripts = b"data-src" | b"data-srcset" | b"data-original" | b"data-original-set"
            | b"data-lazy" | b"data-lazy-src" | b"data-lazy-srcset" | b"data-lazyload"
            | b"data-echo" | b"data-poster" | b"data-bg" | b"data-bgset" | b"data-background"
            | b"data-background-image" | b"data-background-video" | b"data-background-iframe"
            | b"data-src-retina" | b"data-flickity-lazyload",
        Href = b"href",
        HttpEquiv = b"http-equiv",
        Id = b"id",
        Ignore = b"data-linkproof-ignore",
        ImageSrcset = b"imagesrcset",
        Integrity = b"integrity",
        Language = b"language",
        Name = b"name",
        Poster = b"poster",
        Property = b"property",
        Rel = b"rel",
        ShadowRootMode = b"shadowrootmode",
        Src = b"src",
        Srcdoc = b"srcdoc",
        Srcset = b"srcset",
        Style = b"style",
        Type = b"type",
        XlinkHref = b"xlink:href",
    }
}

impl Attribute {
    #[inline(always)]
    pub(in crate::extract) fn or_handler(self, name: &[u8]) -> Self {
        if is_handler(name) { Self::ForScripts } else { self }
    }
}

/// `onclick` and the like. The shortest is `oncut`.
#[inline(always)]
pub(super) fn is_handler(name: &[u8]) -> bool {
    matches!(name, [b'o' | b'O', b'n' | b'N', _, _, _, ..])
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::extract) enum Namespace {
    Html,
    Svg,
    MathMl,
}
