package io.quorate.transport;

import io.quorate.crypto.Digest;
import io.quorate.identity.ClientAuthority;
import io.quorate.identity.Identity;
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
 * Whom to believe. A handshake needs a certificate from the cluster's authority, and a link with a replica needs its
 * key to be in the view as well. Host names play no part.
 */
final class Trust extends X509ExtendedTrustManager {
    private final Supplier<ClientAuthority> authority;
    private volatile Map<Digest, Integer> replicas = Map.of();

    /** The authority is asked for only when a key is not in the view, which spares a client its start-up cost. */
    Trust(Supplier<ClientAuthority> authority) {
        this.authority = authority;
    }

    void pin(List<Member> members) {
        replicas = members.stream().collect(Collectors.toMap(Member::linkKey, Member::id, (one, other) -> one));
    }

    int replicaOf(X509Certificate certificate) throws Refusal {
        Integer id = replicas.get(Identity.linkKey(certificate));
        if (id == null) {
            throw new Refusal("its key is not in the view that this end knows; have the members changed?");
        }
        return id;
    }

    String clientOf(X509Certificate certificate) throws CertificateException {
        String name = authority.get().clientOf(certificate.getEncoded());
        if (name == null) {
            throw new Refusal("its certificate is not one that this cluster issued to a client");
        }
        requireUnexpired(certificate);
        return name;
    }

    /** A client's name, or nothing for a replica, which need not be in the view and is known by its key alone. */
    String visitorOf(X509Certificate certificate) throws CertificateException {
        return isOfReplica(certificate) ? "" : clientOf(certificate);
    }

    private boolean isOfReplica(X509Certificate certificate) throws CertificateException {
        if (replicas.containsKey(Identity.linkKey(certificate))) {
            // The view vouches for it, so no certificate's end can take a cluster down.
            return true;
        }
        boolean issued = authority.get().isOfReplica(certificate.getEncoded());
        if (issued) {
            requireUnexpired(certificate);
        }
        return issued;
    }

    private static void requireUnexpired(X509Certificate certificate) throws Refusal {
        Instant end = certificate.getNotAfter().toInstant();
        if (Instant.now().isAfter(end)) {
            throw new Refusal("its certificate expired at " + end + "; `quorate renew` renews it");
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
            throw Refusal.foreign("its key is no member's, so it belongs to another cluster");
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
