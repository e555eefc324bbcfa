//! Says in plain words why a request got no response.

use std::error::Error;
use std::io::{self, ErrorKind};

use rustls::CertificateError;

/// The error and all that it wraps. `io::Error::source` passes over what it wraps, so this does not use it.
pub(super) fn causes<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| {
        match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
            Some(inner) => Some(inner as &(dyn Error + 'static)),
            None => error.source(),
        }
    })
}

/// What is wrong with the server's certificate, if that is the cause.
pub(super) fn certificate_fault(error: &reqwest::Error) -> Option<&'static str> {
    let rustls::Error::InvalidCertificate(fault) =
        causes(error).find_map(|cause| cause.downcast_ref())?
    else {
        return None;
    };
    Some(match fault {
        CertificateError::Expired | CertificateError::ExpiredContext { .. } => {
            "its certificate has expired"
        }
        CertificateError::NotValidYet | CertificateError::NotValidYetContext { .. } => {
            "its certificate is not valid yet"
        }
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            "its certificate is for another host"
        }
        CertificateError::Revoked => "its certificate has been revoked",
        _ => "its certificate is not signed by an authority that this machine trusts",
    })
}

pub(super) fn describe(error: &reqwest::Error) -> String {
    if causes(error).any(|cause| cause.is::<rustls::Error>()) {
        return "no secure connection could be agreed on".to_owned();
    }
    let mut kinds =
        causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind);
    let words = kinds.find_map(|kind| match kind {
        ErrorKind::ConnectionRefused => Some("the connection was refused"),
        ErrorKind::ConnectionReset
        | ErrorKind::ConnectionAborted
        | ErrorKind::BrokenPipe
        | ErrorKind::UnexpectedEof => Some("the server closed the connection"),
        ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable => {
            Some("the host cannot be reached")
        }
        ErrorKind::TimedOut => Some("timed out"),
        _ => None,
    });
    // The HTTP library's own messages are plain, such as "connection closed before message completed".
    words.map_or_else(|| root_cause(error), str::to_owned)
}

pub(super) fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}
