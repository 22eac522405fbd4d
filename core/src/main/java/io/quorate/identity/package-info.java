/**
 * Keys, certificates and credentials, and the files that hold them. Start with {@code PartyIdentity};
 * {@code CertificateIssuer} signs certificates and {@code CertificateVerifier} checks them. It depends on the API,
 * {@code crypto}, {@code membership} and {@code settings}, and on the helpers for bytes, text and files.
 *
 * <p>Only Bouncy Castle's plain classes are used. Its JCA provider is slow to load, and registering it would affect the
 * whole JVM.
 */
@NullMarked
package io.quorate.identity;

import org.jspecify.annotations.NullMarked;
