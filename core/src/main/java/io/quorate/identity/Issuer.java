package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.settings.Address;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A new cluster's certificate authority, which makes its keys and its genesis. Thread-safe. */
public final class Issuer {

    private final KeyPair authorityKeys = Certifier.newKeys();
    private final Map<Integer, Identity> replicas = new TreeMap<>();
    private final Identity authority;

    /** Makes keys for replicas with these ids and advertised addresses. */
    public Issuer(FaultModel model, Map<Integer, Address> addresses, SignatureScheme scheme) {
        this(model, addresses, scheme, 1, first -> null);
    }

    /** As above, for a cluster that starts from a state: its service's version, and its digest under a first view. */
    public Issuer(
            FaultModel model,
            Map<Integer, Address> addresses,
            SignatureScheme scheme,
            int serviceVersion,
            Function<View, @Nullable Digest> initialState) {
        Map<Integer, Function<Genesis, Identity>> unbound = new HashMap<>();
        List<Member> members = new ArrayList<>();
        addresses.forEach((id, address) -> {
            KeyPair keys = Certifier.newKeys();
            X509Certificate certificate =
                    Certifier.certify(Role.REPLICA, id.toString(), keys, authorityKeys.getPrivate());
            byte[] voteKey = Certifier.newVoteKey();
            byte[] publicVoteKey = scheme.signer(voteKey).publicPart();
            members.add(new Member(id, address.host(), address.port(), Identity.linkKey(certificate), publicVoteKey));
            unbound.put(id, genesis -> new Identity(genesis, certificate, keys.getPrivate(), voteKey));
        });
        X509Certificate root =
                Certifier.certify(Role.AUTHORITY, Certifier.AUTHORITY_NAME, authorityKeys, authorityKeys.getPrivate());
        View first = View.first(model, members).withServiceVersion(serviceVersion);
        Genesis genesis = new Genesis(first, Identity.encoded(root), initialState.apply(first));
        authority = new Identity(genesis, root, authorityKeys.getPrivate(), new byte[0]);
        unbound.forEach((id, identity) -> replicas.put(id, identity.apply(genesis)));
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
        return new Certifier(authority).client(name);
    }
}
