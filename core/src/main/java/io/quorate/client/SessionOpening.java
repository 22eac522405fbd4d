package io.quorate.client;

import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.membership.Quorum;
import io.quorate.message.ReplyMessage.Opened;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.SessionId;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * One attempt to open a session. It holds a fresh session key and the signed OPEN bundle, and succeeds when enough
 * replicas name the same session id that one of them is truthful.
 */
final class SessionOpening {
    final Signer key;
    final OpenSessionBundle bundle;
    private final Map<Integer, SessionId> named = new HashMap<>();

    SessionOpening(ClientKeys keys, ClientSettings settings, KnownReplicas replicas, RandomGenerator random) {
        byte[] secret = new byte[SignatureScheme.KEY_BYTES];
        random.nextBytes(secret);
        key = keys.scheme().signer(secret);
        bundle = OpenSessionBundle.of(
                replicas.clusterId(),
                keys.identity(),
                keys.identityKey(),
                key.publicPart(),
                settings.sessionTimeoutMillis(),
                replicas.sizeLimit().settingBytes());
    }

    void recount() {
        named.clear();
    }

    boolean isSettledBy(int replica, Opened opened, Quorum quorum) {
        if (!opened.claim().equals(bundle.claim())) {
            return false;
        }
        named.put(replica, opened.session());
        return quorum.vouchedBy(Collections.frequency(named.values(), opened.session()));
    }
}
