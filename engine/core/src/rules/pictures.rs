//! The SVG pictures that a build carries for its scenes.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use data_encoding::HEXLOWER;
use parlor_abi::scene::{MAX_PICTURES_BYTES, Scene, read_pictures, write_pictures};
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::{Namespace, ResolveResult};
use quick_xml::{NsReader, XmlVersion};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Quoted;

const SVG: &str = "http://www.w3.org/2000/svg";

/// Pictures that have been checked. They are checked again when they arrive from a worker.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pictures {
    digest: String,
    by_id: Arc<BTreeMap<String, String>>,
}

impl Pictures {
    /// Depends on the pictures alone, so builds and replicas that have the same ones agree on it.
    /// It is empty if there are none.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn by_id(&self) -> &BTreeMap<String, String> {
        &self.by_id
    }

    /// Refuses a scene that shows a picture which is not here.
    pub fn check_scene(&self, scene: &Scene) -> Result<(), String> {
        match scene.pictures().find(|id| !self.by_id.contains_key(*id)) {
            Some(id) => {
                Err(format!("the scene shows the picture {}, which the game lacks", Quoted(id)))
            }
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Pictures {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.by_id.keys()).finish()
    }
}

impl TryFrom<String> for Pictures {
    type Error = String;

    /// Reads what the game's `pictures()` wrote.
    fn try_from(lines: String) -> Result<Self, String> {
        if lines.len() > MAX_PICTURES_BYTES {
            return Err(format!("the pictures have over {MAX_PICTURES_BYTES} bytes in all"));
        }
        let pictures = read_pictures(&lines)?;
        if pictures.is_empty() {
            return Ok(Self::default());
        }
        for (id, svg) in &pictures {
            check_svg(svg).map_err(|why| format!("the picture {id} {why}"))?;
        }
        let by_id = pictures.iter().map(|(&id, &svg)| (id.into(), svg.into())).collect();
        let digest = HEXLOWER.encode(&Sha256::digest(write_pictures(pictures)));
        Ok(Self { digest, by_id: Arc::new(by_id) })
    }
}

impl From<Pictures> for String {
    fn from(pictures: Pictures) -> Self {
        write_pictures(pictures.by_id.iter().map(|(id, svg)| (&id[..], &svg[..])))
    }
}

/// Tells an author of what would not work in an image. This is not what keeps viewers safe: clients
/// do that, by showing a picture only as an image.
fn check_svg(svg: &str) -> Result<(), String> {
    let ill_formed = |error: quick_xml::Error| format!("is not well-formed XML: {error}");
    let (mut reader, mut depth, mut roots) = (NsReader::from_str(svg), 0, 0);
    loop {
        let (namespace, event) = reader.read_resolved_event().map_err(ill_formed)?;
        match &event {
            Event::Start(element) | Event::Empty(element) => {
                let is_svg = namespace == ResolveResult::Bound(Namespace(SVG))
                    && element.local_name().into_inner() == "svg";
                if depth == 0 && !is_svg {
                    return Err(format!("must be an svg element with xmlns=\"{SVG}\""));
                }
                if let ResolveResult::Unknown(prefix) = namespace {
                    return Err(format!(
                        "uses the prefix {} without declaring it",
                        Quoted(&prefix)
                    ));
                }
                check_element(element, depth == 0)?;
                roots += usize::from(depth == 0);
                depth += usize::from(matches!(event, Event::Start(_)));
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Text(_) | Event::CData(_) => check_style(&event)?,
            Event::DocType(_) | Event::PI(_) => {
                return Err("has a DOCTYPE or a processing instruction".into());
            }
            Event::Eof if (depth, roots) == (0, 1) => return Ok(()),
            Event::Eof => return Err("is not one whole svg element".into()),
            Event::Comment(_) | Event::Decl(_) | Event::GeneralRef(_) => {}
        }
    }
}

fn check_element(element: &BytesStart, is_root: bool) -> Result<(), String> {
    if let name @ ("script" | "foreignObject") = element.local_name().into_inner() {
        return Err(format!("has a {name} element"));
    }
    let mut has_view_box = false;
    for attribute in element.attributes() {
        let attribute = attribute.map_err(|error| format!("is not well-formed XML: {error}"))?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        let value = value.map_err(|error| format!("is not well-formed XML: {error}"))?;
        match attribute.key.local_name().into_inner() {
            "href" => check_reference(&value)?,
            "viewBox" => has_view_box = true,
            name if name.starts_with("on") => {
                return Err(format!("has a script in the attribute {}", Quoted(name)));
            }
            _ => check_style(&value)?,
        }
    }
    if is_root && !has_view_box {
        Err("needs a viewBox, so that it can be scaled".into())
    } else {
        Ok(())
    }
}

fn check_style(style: &str) -> Result<(), String> {
    if style.contains("@import") {
        return Err("imports a style sheet".into());
    }
    let mut targets = style.split("url(").skip(1);
    targets.try_for_each(|target| check_reference(target.trim_start_matches([' ', '"', '\''])))
}

fn check_reference(target: &str) -> Result<(), String> {
    let inside = ["#", "data:image/png", "data:image/jpeg", "data:image/webp"];
    match inside.iter().any(|start| target.starts_with(start)) {
        true => Ok(()),
        false => Err(format!("refers to something outside itself: {}", Quoted(target))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(inside: &str) -> String {
        format!(r#"a <svg xmlns="{SVG}" viewBox="0 0 1 1">{inside}</svg>"#)
    }

    #[test]
    fn the_digest_depends_on_the_pictures_and_not_on_their_order() {
        let (a, b) =
            (with(r##"<use href="#x" fill="url('#y')"/>"##), with("").replacen('a', "b", 1));
        let digest = |lines: String| Pictures::try_from(lines).unwrap().digest;
        assert_eq!(digest(format!("{a}\n{b}\n")), digest(format!("{b}\n{a}")));
        assert_ne!(digest(a), digest(with("")));
        assert_eq!(digest(String::new()), "");
    }

    #[test]
    fn a_picture_that_would_not_work_as_an_image_is_refused() {
        for (lines, why) in [
            ("a <svg/>".into(), "the picture a must be an svg element with xmlns"),
            (format!(r#"a <svg xmlns="{SVG}"/>"#), "needs a viewBox"),
            ("a a picture".into(), "is not one whole svg element"),
            (with("<g>"), "is not well-formed XML"),
            (with("<g>".repeat(40_000).as_str()), "is not well-formed XML"),
            (with("<script>1</script>"), "has a script element"),
            (with(r#"<g onclick="1"/>"#), "has a script in the attribute"),
            (with(r#"<image href="wood.png"/>"#), "refers to something outside itself"),
            (with(r#"<g fill="url(other.svg#x)"/>"#), "refers to something outside itself"),
            (with("<style>@import 'a.css';</style>"), "imports a style sheet"),
            (with("").replacen("<svg", "<!DOCTYPE svg><svg", 1), "has a DOCTYPE"),
        ] {
            let refusal = Pictures::try_from(lines).unwrap_err();
            assert!(refusal.contains(why), "{why}: {refusal}");
        }
    }
}
