//! The element and attribute names that matter to links or to the scanner.

macro_rules! names {
    ($(#[$meta:meta])* $kind:ident { $($variant:ident = $($name:literal)|+,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum $kind {
            $($variant,)*
            Other,
        }

        impl $kind {
            #[inline]
            pub(super) fn from_lowercase(name: &[u8]) -> Self {
                match name {
                    $($($name)|+ => Self::$variant,)*
                    _ => Self::Other,
                }
            }

            pub(super) fn from_any_case(name: &[u8]) -> Self {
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
        Background = b"background",
        Charset = b"charset",
        Content = b"content",
        Data = b"data",
        Href = b"href",
        HttpEquiv = b"http-equiv",
        Id = b"id",
        Ignore = b"data-linkproof-ignore",
        ImageSrcset = b"imagesrcset",
        Name = b"name",
        Poster = b"poster",
        Property = b"property",
        Rel = b"rel",
        ShadowRootMode = b"shadowrootmode",
        Src = b"src",
        Srcset = b"srcset",
        Style = b"style",
        Type = b"type",
        XlinkHref = b"xlink:href",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Namespace {
    Html,
    Svg,
    MathMl,
}
