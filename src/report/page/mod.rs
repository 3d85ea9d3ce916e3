//! One HTML file that needs no other. Users' text goes in only as JSON, which the scripts show as text.

pub mod viewer;

use super::markup;

pub fn page(title: &str, data: &impl serde::Serialize, scripts: &[&str]) -> String {
    // In a script element, `<` can start the end tag or a comment.
    let data = serde_json::to_string(data).unwrap_or_default().replace('<', "\\u003c");
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta name=\"color-scheme\" content=\"light dark\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
         <title>{}</title>\n<style>\n{}</style>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n\
         <script type=\"application/json\" id=\"data\">{data}</script>\n<script>\n\"use strict\";\n{}{}</script>\n</html>\n",
        markup(title),
        concat!(
            include_str!("style.css"),
            include_str!("viewer/style.css"),
            include_str!("graph/style.css")
        ),
        include_str!("elements.js"),
        scripts.concat()
    )
}
