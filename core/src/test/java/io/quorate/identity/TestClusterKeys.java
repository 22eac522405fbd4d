package io.quorate.identity;

import io.quorate.FaultModel;
import io.quorate.settings.NetworkAddress;
import io.quorate.settings.SettingCatalog;
import java.util.Map;

public final class TestClusterKeys {
    private TestClusterKeys() {}

    /** Of a cluster of one replica, which nobody is to reach. */
    public static NewClusterKeys ofOne(FaultModel model, int id) {
        return of(model, Map.of(id, new NetworkAddress("localhost", 1)));
    }

    public static NewClusterKeys of(FaultModel model, Map<Integer, NetworkAddress> addresses) {
        return new NewClusterKeys(new NewClusterKeys.Plan(
                model, addresses, Map.of(), SettingCatalog.CERTIFICATE_LIFETIME.fallback(), 1, first -> null));
    }
}
