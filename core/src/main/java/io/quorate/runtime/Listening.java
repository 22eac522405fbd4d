package io.quorate.runtime;

import io.quorate.membership.Member;
import io.quorate.settings.Address;
import io.quorate.settings.Settings;
import io.quorate.settings.Table;
import java.util.Optional;

/**
 * Works out the addresses on which a replica listens. By default it listens for peers and clients at its address in the
 * view, and for HTTP on the loopback interface at the next port. The settings {@code listen} and {@code http.listen}
 * replace the host, the port or both.
 *
 * @param httpAsked whether {@code http.listen} was set explicitly, in which case a failure to listen there stops
 *     the start
 */
record Listening(Address listen, Optional<Address> http, boolean httpAsked) {
    static Listening of(Settings settings) {
        return new Listening(
                settings.get(Table.LISTEN), settings.get(Table.HTTP_LISTEN), settings.has(Table.HTTP_LISTEN));
    }

    Address forPeers(Member self) {
        return filled(listen, self.host(), self.port());
    }

    Optional<Address> forHttp(Member self) {
        return http.map(given -> filled(given, Address.LOOPBACK, forPeers(self).port() + 1));
    }

    private static Address filled(Address given, String host, int port) {
        return new Address(given.host().isEmpty() ? host : given.host(), given.port() == 0 ? port : given.port());
    }
}
