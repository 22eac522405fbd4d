package io.quorate.runtime.client;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.membership.Genesis;
import io.quorate.membership.View;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewLookupPage;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.runtime.support.NativeSignatureLoader;
import io.quorate.text.DecodedText;
import io.quorate.text.UntrustedText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches proofs of later views from the URLs in the setting {@code lookup}, for a client whose known members have all
 * been replaced. The URLs need not be trusted, because a view is accepted only if its proof follows from the view
 * before it.
 */
final class HttpViewLookup {
    private static final Logger LOG = LoggerFactory.getLogger(HttpViewLookup.class);
    private static final int PATIENCE_MILLIS = 2000;

    private final List<URI> routes;
    private final Genesis genesis;
    private final Map<URI, String> troubles = new ConcurrentHashMap<>();

    HttpViewLookup(List<URI> routes, Genesis genesis) {
        this.routes = routes;
        this.genesis = genesis;
    }

    boolean isConfigured() {
        return !routes.isEmpty();
    }

    /** Returns the verified proofs of the views after this one, as far as any URL knows them. It blocks. */
    List<ViewProof> after(View known) {
        VoteSignatures signatures = new VoteSignatures(genesis.id(), NativeSignatureLoader.scheme());
        ViewChain views = ViewChain.of(known);
        for (URI route : routes) {
            try {
                for (boolean more = true; more; ) {
                    long before = views.current().number();
                    List<ViewProof> page = ViewLookupPage.read(fetch(route, before));
                    views = views.follow(page, signatures);
                    long reached = views.current().number();
                    ByteReader.require(
                            page.stream().allMatch(proof -> proof.view().number() <= reached),
                            "its proof of view " + (reached + 1) + " is forged, or another cluster's");
                    more = reached > before;
                }
                troubles.remove(route);
            } catch (IOException | MalformedException e) {
                String trouble = UntrustedText.printable(Objects.requireNonNullElse(e.getMessage(), e.toString()));
                if (!trouble.equals(troubles.put(route, trouble))) {
                    LOG.warn("The lookup at {} is of no use: {}", route, trouble);
                }
            }
        }
        return views.proofs();
    }

    /** Describes the URLs that have failed, for the error message of a client that reaches no quorum. */
    String explanation() {
        return routes.stream()
                .filter(troubles::containsKey)
                .map(route -> " The lookup at " + route + ": " + troubles.get(route) + ".")
                .collect(Collectors.joining());
    }

    private static String fetch(URI route, long known) throws IOException {
        URI target = URI.create(route + (route.getRawQuery() == null ? "?" : "&") + "after=" + known);
        HttpURLConnection connection = (HttpURLConnection) target.toURL().openConnection();
        connection.setConnectTimeout(PATIENCE_MILLIS);
        connection.setReadTimeout(PATIENCE_MILLIS);
        connection.setInstanceFollowRedirects(false);
        try {
            if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
                throw new IOException("it answers with status " + connection.getResponseCode());
            }
            return readWithinLimits(connection.getInputStream());
        } finally {
            connection.disconnect();
        }
    }

    private static String readWithinLimits(InputStream in) throws IOException {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(5L * PATIENCE_MILLIS);
        ByteArrayOutputStream page = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
            page.write(buffer, 0, read);
            if (page.size() > ViewLookupPage.MOST_BYTES || System.nanoTime() - deadlineNanos > 0) {
                throw new IOException("its answer is longer than 16 MiB or 10 s");
            }
        }
        return DecodedText.decode(page.toByteArray());
    }
}
