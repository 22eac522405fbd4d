package io.quorate.runtime.replica;

import io.quorate.ConfigurationException;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewLookupPage;
import io.quorate.settings.NetworkAddress;
import io.quorate.transport.WebServer;
import io.quorate.transport.socket.NetworkPlatform;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts a replica's HTTP server. It serves the monitor's routes, and {@code /view}, from which clients fetch proofs of
 * later views.
 */
final class HttpEndpoint {
    private static final Logger LOG = LoggerFactory.getLogger(HttpEndpoint.class);

    private HttpEndpoint() {}

    /**
     * Starts the server, or returns null if it is turned off. If {@code http.listen} is not set and the default port
     * cannot be used, it also returns null, with a warning, so that a port which nobody asked for never keeps a replica
     * from starting.
     */
    static @Nullable WebServer open(
            ListenAddresses listenAddresses,
            Member self,
            View view,
            Map<String, WebServer.Route> monitor,
            Supplier<@Nullable ViewChain> views) {
        NetworkAddress address = listenAddresses.forHttp(self).orElse(null);
        if (address == null) {
            return null;
        }
        Map<String, WebServer.Route> routes = new HashMap<>(monitor);
        routes.put("/view", parameters -> viewPage(views.get(), parameters));
        try {
            if (!NetworkAddress.isPort(address.port())) {
                throw new ConfigurationException("There is no port " + address.port() + " for http.listen.");
            }
            if (!listenAddresses.httpAsked()
                    && view.everyone().stream().anyMatch(other -> other.port() == address.port())) {
                throw new ConfigurationException("Port " + address.port() + " is a replica's.");
            }
            WebServer server =
                    new WebServer(NetworkPlatform.best(), "quorate-replica-" + self.id() + "-http", address, routes);
            LOG.info("Replica {} serves its status at http://{}/", self.id(), address);
            return server;
        } catch (ConfigurationException e) {
            if (listenAddresses.httpAsked()) {
                throw e;
            }
            LOG.warn(
                    "Replica {} serves no metrics or status page until http.listen names a port. {}",
                    self.id(),
                    e.getMessage());
            return null;
        }
    }

    private static WebServer.Page viewPage(@Nullable ViewChain views, Map<String, List<String>> parameters) {
        long after =
                Long.parseLong(parameters.getOrDefault("after", List.of("0")).get(0));
        return views == null
                ? new WebServer.Page(503, "The replica is starting.\n")
                : new WebServer.Page(200, ViewLookupPage.write(views, after));
    }
}
