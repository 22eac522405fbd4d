package io.quorate.transport.tls;

import io.quorate.crypto.Digest;
import io.quorate.identity.CertificateVerifier;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Member;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Decides which certificates to accept, and whose they are. Host names play no part.
 *
 * <p>A key that the view lists is always accepted. Any other needs an unexpired certificate from the cluster's
 * authority, and can act only as a client or in an introduction. A removed replica therefore cannot connect as a peer,
 * although its certificate is still valid.
 */
public final class ClusterTrustManager extends X509ExtendedTrustManager {
    private final Supplier<CertificateVerifier> authority;
    private volatile Map<Digest, Integer> replicas = Map.of();

    /**
     * The supplier is called only for a key that is not in the view, so a client usually avoids the cost of creating
     * the verifier.
     */
    public ClusterTrustManager(Supplier<CertificateVerifier> authority) {
        this.authority = authority;
    }

    public void pin(List<Member> members) {
        replicas = members.stream().collect(Collectors.toMap(Member::linkKey, Member::id, (one, other) -> one));
    }

    public int replicaOf(X509Certificate certificate) throws ConnectionRefusal {
        Integer id = replicas.get(PartyIdentity.linkKey(certificate));
        if (id == null) {
            throw new ConnectionRefusal("its key is not in the view that this end knows; have the members changed?");
        }
        return id;
    }

    public String clientOf(X509Certificate certificate) throws CertificateException {
        String name = authority.get().clientOf(certificate.getEncoded());
        if (name == null) {
            throw new ConnectionRefusal("its certificate is not one that this cluster issued to a client");
        }
        requireUnexpired(certificate);
        return name;
    }

    /**
     * Identifies the other end of an introduction. Returns a client's name, or the empty string for a replica, which
     * need not be in the view.
     */
    public String visitorOf(X509Certificate certificate) throws CertificateException {
        return isOfReplica(certificate) ? "" : clientOf(certificate);
    }

    private boolean isOfReplica(X509Certificate certificate) throws CertificateException {
        if (replicas.containsKey(PartyIdentity.linkKey(certificate))) {
            // The expiry of a member's certificate is not checked, so that an expired certificate cannot take a cluster
            // down.
            return true;
        }
        boolean issued = authority.get().isOfReplica(certificate.getEncoded());
        if (issued) {
            requireUnexpired(certificate);
        }
        return issued;
    }

    private static void requireUnexpired(X509Certificate certificate) throws ConnectionRefusal {
        Instant end = certificate.getNotAfter().toInstant();
        if (Instant.now().isAfter(end)) {
            throw new ConnectionRefusal("its certificate expired at " + end + "; `quorate renew` renews it");
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        if (!isOfReplica(chain[0])) {
            var unused = clientOf(chain[0]);
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        checkClientTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        checkClientTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        if (!isOfReplica(chain[0])) {
            throw ConnectionRefusal.foreign("its key is no member's, so it belongs to another cluster");
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        checkServerTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        checkServerTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
