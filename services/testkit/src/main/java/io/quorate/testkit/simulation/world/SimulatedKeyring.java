package io.quorate.testkit.simulation.world;

import io.quorate.FaultModel;
import io.quorate.client.ClientKeys;
import io.quorate.codec.Encodable;
import io.quorate.crypto.CertificateKeyDigest;
import io.quorate.crypto.ClientSignatureVerifier;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.host.ReplicaKeys;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.protocol.batch.OpenSessionBundle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * Makes all keys of a simulated cluster from its seed, and acts as the cluster's certificate authority. In place of
 * X.509, a certificate is a public key followed by the authority's signature on that key and a name.
 */
public final class SimulatedKeyring implements ClientSignatureVerifier {
    private final SignatureScheme scheme;
    private final RandomGenerator random;
    private final Signer authority;
    private final List<NewMemberKeys> founders = new ArrayList<>();
    private final Map<String, Signer> clients = new HashMap<>();
    private final Genesis genesis;

    /** A replica's keys, and its entry in a view. */
    public record NewMemberKeys(Member member, Signer voteKey) {}

    public SimulatedKeyring(FaultModel model, List<Integer> ids, SignatureScheme scheme, RandomGenerator random) {
        this(members -> View.first(model, members), ids, scheme, random);
    }

    /** Makes the keys of the founding members. {@code founding} builds the first view from those members. */
    public SimulatedKeyring(
            Function<List<Member>, View> founding, List<Integer> ids, SignatureScheme scheme, RandomGenerator random) {
        this.scheme = scheme;
        this.random = random;
        authority = newKey();
        ids.forEach(id -> founders.add(newMemberKeys(id)));
        List<Member> members = founders.stream().map(NewMemberKeys::member).toList();
        genesis = new Genesis(founding.apply(members), authority.publicPart(), null);
    }

    public Genesis genesis() {
        return genesis;
    }

    public List<NewMemberKeys> founders() {
        return founders;
    }

    public NewMemberKeys newMemberKeys(int id) {
        Signer key = newKey();
        return new NewMemberKeys(new Member(id, NetworkParty.name(id), 1, Digest.nonce(random), key.publicPart()), key);
    }

    public ReplicaKeys replica(NewMemberKeys recruit) {
        return new ReplicaKeys(genesis, recruit.member().id(), recruit.voteKey(), scheme, this);
    }

    /** Returns a client's keys. All processes of one identity share a key, until that is reissued. */
    public ClientKeys client(String identity, View view) {
        return new ClientKeys(genesis, view, identity, clients.computeIfAbsent(identity, this::certify), scheme);
    }

    /** The digest by which replicas know the identity's newest key. */
    public Digest keyOf(String identity) {
        return CertificateKeyDigest.of(
                clients.computeIfAbsent(identity, this::certify).publicPart());
    }

    /** Gives the identity a new key. The processes that already run keep the old one. */
    public void reissue(String identity) {
        clients.put(identity, certify(identity));
    }

    private Signer certify(String identity) {
        Signer key = newKey();
        Encodable certificate =
                writer -> writer.putRaw(key.publicPart()).putRaw(authority.sign(claim(identity, key.publicPart())));
        byte[] issued = certificate.toBytes();
        return new Signer() {
            @Override
            public byte[] publicPart() {
                return issued.clone();
            }

            @Override
            public byte[] sign(byte[] message) {
                return key.sign(message);
            }
        };
    }

    @Override
    public boolean vouchesFor(String name, byte[] certificate, byte[] message, byte[] signature) {
        if (certificate.length < SignatureScheme.KEY_BYTES) {
            return false;
        }
        byte[] key = Arrays.copyOf(certificate, SignatureScheme.KEY_BYTES);
        byte[] seal = Arrays.copyOfRange(certificate, key.length, certificate.length);
        return scheme.verifier(genesis.authority()).verify(claim(name, key), seal)
                && scheme.verifier(key).verify(message, signature);
    }

    private static byte[] claim(String name, byte[] key) {
        return OpenSessionBundle.claim(name, key).toBytes();
    }

    /** Makes a key without a certificate. */
    public Signer newKey() {
        return scheme.signer(Digest.nonce(random).toBytes());
    }
}
