package io.quorate.runtime.replica;

import io.quorate.membership.Member;
import io.quorate.settings.NetworkAddress;
import io.quorate.settings.SettingCatalog;
import io.quorate.settings.Settings;
import java.util.Optional;

/**
 * Works out the addresses on which a replica listens. By default it listens for peers and clients at its address in the
 * view, and for HTTP on the loopback interface at the next port. The settings {@code listen} and {@code http.listen}
 * replace the host, the port or both.
 *
 * @param httpAsked whether {@code http.listen} was set explicitly, in which case a failure to listen there stops
 *     the start
 */
public record ListenAddresses(NetworkAddress listen, Optional<NetworkAddress> http, boolean httpAsked) {
    public static ListenAddresses of(Settings settings) {
        return new ListenAddresses(
                settings.get(SettingCatalog.LISTEN),
                settings.get(SettingCatalog.HTTP_LISTEN),
                settings.has(SettingCatalog.HTTP_LISTEN));
    }

    NetworkAddress forPeers(Member self) {
        return filled(listen, self.host(), self.port());
    }

    Optional<NetworkAddress> forHttp(Member self) {
        return http.map(
                given -> filled(given, NetworkAddress.LOOPBACK, forPeers(self).port() + 1));
    }

    private static NetworkAddress filled(NetworkAddress given, String host, int port) {
        return new NetworkAddress(
                given.host().isEmpty() ? host : given.host(), given.port() == 0 ? port : given.port());
    }
}
