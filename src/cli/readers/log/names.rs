//! What servers call the fields of a request, as keys in JSON and as names of columns.

use super::fields::LogField;

/// Of two names in one record, the first here wins. A dot leads into a JSON object.
///
/// Each first line has Caddy, Cloudflare, Vercel, Google Cloud and Traefik. Each second has W3C, and then the
/// names usual with nginx, Fastly, Netlify and Athena. CloudFront's `cs(Host)` is its own host, not the site's.
#[rustfmt::skip]
pub const NAMES: [(LogField, &[&str]); 8] = [
    (LogField::Url, &[
        "request.uri", "ClientRequestURI", "ClientRequestPath", "proxy.path", "httpRequest.requestUrl", "RequestPath",
        "cs-uri-stem", "cs-uri", "request_uri", "request_url", "request", "url", "uri", "path",
    ]),
    (LogField::Query, &[
        "ClientRequestQuery",
        "cs-uri-query", "args", "query_string", "query",
    ]),
    (LogField::Agent, &[
        "request.headers.User-Agent", "ClientRequestUserAgent", "proxy.userAgent", "httpRequest.userAgent",
        "request_User-Agent",
        "cs(User-Agent)", "http_user_agent", "request_user_agent", "user_agent", "userAgent",
    ]),
    (LogField::Referrer, &[
        "request.headers.Referer", "ClientRequestReferer", "proxy.referer", "httpRequest.referer", "request_Referer",
        "cs(Referer)", "cs(Referrer)", "http_referer", "http_referrer", "request_referer", "referer", "referrer",
    ]),
    (LogField::Host, &[
        "request.host", "ClientRequestHost", "proxy.host", "RequestHost",
        "x-host-header", "cs-host", "host_header", "http_host", "host",
    ]),
    (LogField::Method, &[
        "request.method", "ClientRequestMethod", "proxy.method", "httpRequest.requestMethod", "RequestMethod",
        "cs-method", "request_method", "request_verb", "method",
    ]),
    (LogField::Status, &[
        "EdgeResponseStatus", "proxy.statusCode", "httpRequest.status", "DownstreamStatus",
        "sc-status", "status_code", "elb_status_code", "status", "response_status",
    ]),
    (LogField::RequestId, &["requestId"]),
];

/// Whether only CloudFront, which escapes values in its own way, has a field of this name.
pub fn is_cloudfronts(name: &str) -> bool {
    name.starts_with("x-edge-") || matches!(name, "x-host-header" | "host_header")
}

/// The form in which names of columns are compared, so that `User Agent` is `user_agent`.
pub fn folded(name: &str) -> String {
    // In W3C, `cs(Host)` is not `cs-host`.
    let name = name.replace("(Host)", "(HostHeader)");
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
