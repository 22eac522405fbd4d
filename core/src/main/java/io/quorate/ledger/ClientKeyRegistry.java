package io.quorate.ledger;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.RequestKind;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The last order that an administrator gave for each client name. An order either binds the name to one key or revokes
 * it. A name with no order is admitted with any certificate that the cluster's authority issued.
 */
final class ClientKeyRegistry {
    static final int MOST = 100_000;

    private final Map<String, IdentityKeyUpdate> byName = new TreeMap<>();

    boolean admits(String name, Digest key) {
        IdentityKeyUpdate last = byName.get(name);
        return last == null || (last.key().equals(key) && !key.equals(Digest.ZERO));
    }

    /**
     * Runs an administrator's order. The result is one byte, which says whether the name had an earlier order. If the
     * order changes anything, {@code onChanged} is given the name.
     */
    RequestResult obey(RequestKind operation, byte[] payload, Consumer<String> onChanged) {
        IdentityKeyUpdate update;
        try {
            ByteReader.require(operation == RequestKind.ADMINISTER, "an administrator's session calls no service");
            update = ByteReader.whole(payload, IdentityKeyUpdate::decode);
        } catch (MalformedException e) {
            return RequestResult.failed("The request is no order");
        }
        if (update.name().equals(IdentityKeyUpdate.ADMINISTRATOR)) {
            return RequestResult.failed("The administrator's own identity cannot be changed");
        }
        if (byName.size() >= MOST && !byName.containsKey(update.name())) {
            return RequestResult.failed("A cluster keeps track of at most " + MOST + " client names");
        }
        IdentityKeyUpdate before = byName.put(update.name(), update);
        if (!update.equals(before)) {
            onChanged.accept(update.name());
        }
        return new RequestResult(RequestResult.Outcome.OK, new byte[] {(byte) (before == null ? 0 : 1)});
    }

    void add(IdentityKeyUpdate obeyed) {
        byName.put(obeyed.name(), obeyed);
    }

    Collection<IdentityKeyUpdate> all() {
        return byName.values();
    }
}
