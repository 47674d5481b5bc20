//! Checks a server's certificate as libpq does.
//!
//! libpq accepts three things that rustls does not, and PostgreSQL's own manual has recipes for all
//! of them: X.509 version 1, a host that is named only by the common name, and a certificate that
//! is its own root.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{AnyRef, Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, KeyUsage, NameConstraints, SubjectAltName};
use x509_cert::{Certificate, Version};

/// The most certificates that may stand between one of version 1 and its root.
const MAX_INTERMEDIATES: u8 = 4;

#[derive(Debug)]
pub(super) struct Verifier {
    /// Without roots, any certificate is accepted.
    pub roots: Option<Vec<CertificateDer<'static>>>,
    pub checks_name: bool,
    pub algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        match parse(der) {
            Ok(certificate) if roots.contains(der) => check_dates(&certificate, now)?,
            Ok(certificate) if certificate.tbs_certificate.version == Version::V1 => {
                self.check_version_1(certificate, chain, roots, now)?;
            }
            _ => {
                let mut store = RootCertStore::empty();
                store.add_parsable_certificates(roots.iter().cloned());
                let (parsed, algorithms) = (ParsedCertificate::try_from(der)?, self.algorithms.all);
                verify_server_cert_signed_by_trust_anchor(&parsed, &store, chain, now, algorithms)?;
            }
        }
        if self.checks_name {
            check_name(der, host, roots.iter().chain(chain))?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(certificate)?;
        let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let algorithms = schemes.flat_map(|(_, algorithms)| algorithms.iter().copied());
        if is_signed(&key, algorithms, message, signed.signature()) {
            Ok(HandshakeSignatureValid::assertion())
        } else {
            Err(CertificateError::BadSignature.into())
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(certificate)?;
        verify_tls13_signature_with_raw_key(message, &key, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

impl Verifier {
    /// Follows the signatures from a version 1 certificate up to a root.
    fn check_version_1(
        &self,
        mut certificate: Certificate,
        chain: &[CertificateDer<'_>],
        roots: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<(), Error> {
        check_dates(&certificate, now)?;
        for intermediates in 0..=MAX_INTERMEDIATES {
            let issuer_among = |candidates: &[CertificateDer<'_>], is_root: bool| {
                candidates.iter().filter_map(|der| parse(der).ok()).find(|issuer| {
                    // A root of version 1 has no way to say that it is an authority.
                    let is_old_root = is_root && issuer.tbs_certificate.version == Version::V1;
                    (is_old_root || may_issue(issuer, intermediates))
                        && check_dates(issuer, now).is_ok()
                        && self.has_signed(issuer, &certificate) == Some(true)
                })
            };
            if issuer_among(roots, true).is_some() {
                return Ok(());
            }
            certificate = issuer_among(chain, false).ok_or(CertificateError::UnknownIssuer)?;
        }
        Err(CertificateError::UnknownIssuer.into())
    }

    fn has_signed(&self, issuer: &Certificate, certificate: &Certificate) -> Option<bool> {
        let (issuer, signed) = (&issuer.tbs_certificate, &certificate.tbs_certificate);
        let key = issuer.subject_public_key_info.to_der().ok()?.into();
        let wanted = signed.signature.to_der().ok()?;
        let wanted = AnyRef::from_der(&wanted).ok()?.value();
        let algorithms = self.algorithms.all.iter().copied();
        let algorithms = algorithms.filter(|it| it.signature_alg_id().as_ref() == wanted);
        let (message, signature) = (signed.to_der().ok()?, certificate.signature.as_bytes()?);
        Some(issuer.subject == signed.issuer && is_signed(&key, algorithms, &message, signature))
    }
}

/// Whether this is an authority that may have so many others below it. One with a restriction that
/// is not checked here is refused.
fn may_issue(issuer: &Certificate, intermediates: u8) -> bool {
    let fields = &issuer.tbs_certificate;
    let Ok(Some((_, constraints))) = fields.get::<BasicConstraints>() else { return false };
    let is_understood = fields.extensions.iter().flatten().all(|extension| {
        !extension.critical || [BasicConstraints::OID, KeyUsage::OID].contains(&extension.extn_id)
    });
    constraints.ca
        && constraints.path_len_constraint.is_none_or(|most| intermediates <= most)
        && fields.get::<KeyUsage>().is_ok_and(|it| it.is_none_or(|(_, it)| it.key_cert_sign()))
        && is_understood
        && !constrains_names(issuer)
}

fn constrains_names(issuer: &Certificate) -> bool {
    issuer.tbs_certificate.extensions.iter().flatten().any(|it| it.extn_id == NameConstraints::OID)
}

fn check_dates(certificate: &Certificate, now: UnixTime) -> Result<(), CertificateError> {
    let validity = &certificate.tbs_certificate.validity;
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        Err(CertificateError::NotValidYet)
    } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        Err(CertificateError::Expired)
    } else {
        Ok(())
    }
}

fn check_name<'a>(
    der: &CertificateDer<'_>,
    host: &ServerName<'_>,
    issuers: impl Iterator<Item = &'a CertificateDer<'a>>,
) -> Result<(), Error> {
    let refusal = match ParsedCertificate::try_from(der).map(|it| verify_server_name(&it, host)) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(refusal)) => refusal,
        Err(_) => {
            let (expected, presented) = (host.to_owned(), common_name(der).into_iter().collect());
            CertificateError::NotValidForNameContext { expected, presented }.into()
        }
    };
    let alternatives = parse(der)?.tbs_certificate.get::<SubjectAltName>();
    let alternatives = alternatives.map_err(|_| CertificateError::BadEncoding)?;
    // The common name counts only if no alternative name is of the host's kind.
    let is_ip = matches!(host, ServerName::IpAddress(_));
    let has_alternative = alternatives.iter().flat_map(|(_, names)| &names.0).any(|it| match it {
        GeneralName::DnsName(_) => !is_ip,
        GeneralName::IpAddress(_) => is_ip,
        _ => false,
    });
    // An authority's constraints were checked against the alternative names alone.
    let mut issuers = issuers.filter_map(|der| parse(der).ok());
    let is_named = !has_alternative
        && common_name(der).is_some_and(|name| name_matches(&name, &host.to_str()))
        && !issuers.any(|issuer| constrains_names(&issuer));
    if is_named { Ok(()) } else { Err(refusal) }
}

fn common_name(der: &CertificateDer<'_>) -> Option<String> {
    let subject = parse(der).ok()?.tbs_certificate.subject;
    let name = subject.0.iter().flat_map(|part| part.0.iter()).find(|it| it.oid == COMMON_NAME)?;
    String::from_utf8(name.value.value().to_vec()).ok()
}

/// A leading `*` stands for one label.
fn name_matches(pattern: &str, host: &str) -> bool {
    match (pattern.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_, rest))) => domain.eq_ignore_ascii_case(rest),
        _ => pattern.eq_ignore_ascii_case(host),
    }
}

fn is_signed<'a>(
    key: &SubjectPublicKeyInfoDer<'_>,
    mut algorithms: impl Iterator<Item = &'a dyn SignatureVerificationAlgorithm>,
    message: &[u8],
    signature: &[u8],
) -> bool {
    webpki::RawPublicKeyEntity::try_from(key).is_ok_and(|key| {
        algorithms.any(|algorithm| key.verify_signature(algorithm, message, signature).is_ok())
    })
}

fn public_key(der: &CertificateDer<'_>) -> Result<SubjectPublicKeyInfoDer<'static>, Error> {
    if let Ok(parsed) = ParsedCertificate::try_from(der) {
        return Ok(parsed.subject_public_key_info());
    }
    let key = parse(der)?.tbs_certificate.subject_public_key_info.to_der();
    Ok(key.map_err(|_| CertificateError::BadEncoding)?.into())
}

fn parse(der: &CertificateDer<'_>) -> Result<Certificate, CertificateError> {
    Certificate::from_der(der).map_err(|_| CertificateError::BadEncoding)
}
