package io.quorate.identity;

import io.quorate.FaultModel;
import io.quorate.settings.Address;
import io.quorate.settings.Table;
import java.util.Map;

public final class Issuers {
    private Issuers() {}

    /** Of a cluster of one replica, which nobody is to reach. */
    public static Issuer ofOne(FaultModel model, int id) {
        return of(model, Map.of(id, new Address("localhost", 1)));
    }

    public static Issuer of(FaultModel model, Map<Integer, Address> addresses) {
        return new Issuer(
                new Issuer.Plan(model, addresses, Map.of(), Table.CERTIFICATE_LIFETIME.fallback(), 1, first -> null));
    }
}
