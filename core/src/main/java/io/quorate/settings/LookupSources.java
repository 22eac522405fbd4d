package io.quorate.settings;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The value of the setting {@code lookup}: where a client looks for the current view when the members that it knows
 * have been replaced.
 *
 * @param routes URLs that serve proofs of views, which the client verifies
 * @param directories other directories of the cluster, whose saved view is trusted just as the client's own is
 */
public record LookupSources(List<URI> routes, List<Path> directories) {
    static final LookupSources NONE = new LookupSources(List.of(), List.of());

    private static final int MOST = 32;

    static LookupSources parse(String text) {
        List<URI> routes = new ArrayList<>();
        List<Path> directories = new ArrayList<>();
        for (String entry : text.split("[,;]", -1)) {
            String place = entry.strip();
            if (place.matches("(?i)https?://.*")) {
                routes.add(route(place));
            } else if (place.contains("://") || place.matches("[^/\\\\]+:\\d+(/.*)?")) {
                throw new IllegalArgumentException("expected a URL that starts with http:// or https://");
            } else if (!place.isEmpty()) {
                directories.add(SettingCatalog.path(place));
            }
        }
        if (routes.size() + directories.size() > MOST) {
            throw new IllegalArgumentException("expected at most " + MOST + " places");
        }
        return new LookupSources(List.copyOf(routes), List.copyOf(directories));
    }

    private static URI route(String text) {
        URI uri = URI.create(text);
        if (uri.getHost() == null || uri.getRawFragment() != null || uri.getPort() > 65_535) {
            throw new IllegalArgumentException("expected URLs such as http://host:11001/view, with commas between");
        }
        return uri.getRawPath().length() <= 1 ? uri.resolve("/view") : uri;
    }
}
