package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.settings.Address;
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
public final class Issuer {
    private final Map<Integer, Identity> replicas = new TreeMap<>();
    private final Identity authority;
    private final Certifier certifier;

    /**
     * The description of the new cluster.
     *
     * @param ownKeys the public keys of the replicas that have made their own
     * @param initialState given the first view, returns the digest of the backup's state to start from, or null to
     *     start empty
     */
    public record Plan(
            FaultModel model,
            Map<Integer, Address> addresses,
            Map<Integer, ReplicaKeys> ownKeys,
            Duration lifetime,
            int serviceVersion,
            Function<View, @Nullable Digest> initialState) {}

    public Issuer(Plan plan) {
        Map<Integer, ReplicaKeys> keys = new TreeMap<>(plan.ownKeys());
        List<Member> members = new ArrayList<>();
        plan.addresses()
                .forEach((id, address) -> members.add(
                        keys.computeIfAbsent(id, absent -> ReplicaKeys.fresh()).asMember(id, address)));
        KeyPair own = Certifier.newKeys();
        // The authority's certificate never expires. It is part of the cluster's id, so it could not be renewed.
        X509Certificate root = Certifier.certify(
                Role.AUTHORITY, Certifier.AUTHORITY_NAME, own.getPublic(), own.getPrivate(), Certifier.NEVER);
        View first = View.first(plan.model(), members).withServiceVersion(plan.serviceVersion());
        Genesis genesis =
                new Genesis(first, Identity.encoded(root), plan.initialState().apply(first));
        authority = new Identity(genesis, root, own.getPrivate(), new byte[0]);
        certifier = new Certifier(authority, plan.lifetime());
        for (Map.Entry<Integer, ReplicaKeys> replica : keys.entrySet()) {
            replicas.put(replica.getKey(), certifier.replica(replica.getKey(), replica.getValue()));
        }
    }

    public Identity authority() {
        return authority;
    }

    public Identity replica(int id) {
        Identity identity = replicas.get(id);
        if (identity == null) {
            throw new ConfigurationException("There is no replica " + id + "; the ids are " + replicas.keySet() + ".");
        }
        return identity;
    }

    public Identity client(String name) {
        return certifier.client(name);
    }
}
