package io.quorate.transport;

import io.quorate.crypto.Digest;
import io.quorate.identity.Identity;
import io.quorate.membership.View;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Whom to believe: replicas by their key in the view, and clients by the authority. Host names play no part. */
final class Trust extends X509ExtendedTrustManager {
    private final Map<Digest, Integer> replicas = new HashMap<>();
    private final Function<byte[], @Nullable String> clients;

    /** The function gives the name of the client that a certificate was issued to, if any. */
    Trust(View view, Function<byte[], @Nullable String> clients) {
        view.members().forEach(member -> replicas.put(member.linkKey(), member.id()));
        this.clients = clients;
    }

    int replicaOf(X509Certificate certificate) throws Refusal {
        Integer id = replicas.get(Identity.linkKey(certificate));
        if (id == null) {
            throw new Refusal("its key is no member's, so it belongs to another cluster");
        }
        return id;
    }

    String clientOf(X509Certificate certificate) throws CertificateException {
        String name = clients.apply(certificate.getEncoded());
        if (name == null) {
            throw new Refusal("its certificate is not one that this cluster issued to a client");
        }
        certificate.checkValidity();
        return name;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        if (!replicas.containsKey(Identity.linkKey(chain[0]))) {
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
        var unused = replicaOf(chain[0]);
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
