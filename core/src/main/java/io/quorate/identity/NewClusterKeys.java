package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.settings.NetworkAddress;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Generates what a new cluster needs to identify itself: the authority's key and certificate, each replica's keys and
 * certificate, and the genesis that lists the first members. Thread-safe.
 */
public final class NewClusterKeys {
    private final Map<Integer, PartyIdentity> replicas = new TreeMap<>();
    private final PartyIdentity authority;
    private final CertificateIssuer certifier;

    /**
     * The description of the new cluster.
     *
     * @param ownKeys the public keys of the replicas that have made their own
     * @param initialState given the first view, returns the digest of the backup's state to start from, or null to
     *     start empty
     */
    public record Plan(
            FaultModel model,
            Map<Integer, NetworkAddress> addresses,
            Map<Integer, ReplicaKeyPairs> ownKeys,
            Duration lifetime,
            int serviceVersion,
            Function<View, @Nullable Digest> initialState) {}

    public NewClusterKeys(Plan plan) {
        Map<Integer, ReplicaKeyPairs> keys = new TreeMap<>(plan.ownKeys());
        List<Member> members = new ArrayList<>();
        plan.addresses()
                .forEach((id, address) -> members.add(keys.computeIfAbsent(id, absent -> ReplicaKeyPairs.fresh())
                        .asMember(id, address)));
        KeyPair own = CertificateIssuer.newKeys();
        // The authority's certificate never expires. It is part of the cluster's id, so it could not be renewed.
        X509Certificate root = CertificateIssuer.certify(
                CertificateRole.AUTHORITY,
                CertificateIssuer.AUTHORITY_NAME,
                own.getPublic(),
                own.getPrivate(),
                CertificateIssuer.NEVER);
        View first = View.first(plan.model(), members).withServiceVersion(plan.serviceVersion());
        Genesis genesis = new Genesis(
                first, PartyIdentity.encoded(root), plan.initialState().apply(first));
        authority = new PartyIdentity(genesis, root, own.getPrivate(), new byte[0]);
        certifier = new CertificateIssuer(authority, plan.lifetime());
        for (Map.Entry<Integer, ReplicaKeyPairs> replica : keys.entrySet()) {
            replicas.put(replica.getKey(), certifier.replica(replica.getKey(), replica.getValue()));
        }
    }

    public PartyIdentity authority() {
        return authority;
    }

    public PartyIdentity replica(int id) {
        PartyIdentity identity = replicas.get(id);
        if (identity == null) {
            throw new ConfigurationException("There is no replica " + id + "; the ids are " + replicas.keySet() + ".");
        }
        return identity;
    }

    public PartyIdentity client(String name) {
        return certifier.client(name);
    }
}
