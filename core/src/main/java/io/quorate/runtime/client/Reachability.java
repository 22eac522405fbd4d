package io.quorate.runtime.client;

import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.UnavailableException;
import io.quorate.identity.CertificateExpiry;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.transport.ConnectFailure;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Records which replicas a client is connected to, and why its last attempt to connect to each of the others failed. It
 * uses that to explain failed calls, and to fail calls at once when waiting cannot help. Any thread may read it.
 */
public final class Reachability {
    private final CertificateExpiry expiry;
    private final HttpViewLookup lookup;
    private volatile View view;
    private final Set<Integer> linked = ConcurrentHashMap.newKeySet();
    private final Map<Integer, ConnectFailure> connectFailures = new ConcurrentHashMap<>();

    Reachability(View view, CertificateExpiry expiry, HttpViewLookup lookup) {
        this.view = view;
        this.expiry = expiry;
        this.lookup = lookup;
    }

    void onView(View next) {
        for (Member member : view.everyone()) {
            if (!next.lists(member)) {
                linked.remove(member.id());
                connectFailures.remove(member.id());
            }
        }
        view = next;
    }

    /** Whether the last attempt to connect has failed for so many members that the rest are not a quorum. */
    boolean isCutOff() {
        View current = view;
        return !current.quorum()
                .reachedBy(current.ids().stream()
                        .filter(id -> !connectFailures.containsKey(id))
                        .toList());
    }

    boolean isAnyRefusing() {
        return connectFailures.values().stream().anyMatch(ConnectFailure::refused);
    }

    void onLink(int replica, boolean up) {
        if (up) {
            linked.add(replica);
            connectFailures.remove(replica);
        } else {
            linked.remove(replica);
        }
    }

    void onConnectFailure(int replica, ConnectFailure connectFailure) {
        connectFailures.put(replica, connectFailure);
    }

    String whyNoAnswer(int replica) {
        ConnectFailure connectFailure = connectFailures.get(replica);
        return connectFailure == null ? "it did not answer" : connectFailure.reason();
    }

    /**
     * Returns the reason why no call can succeed however long it waits, or null if none is known. Either this client's
     * certificate has expired, or the members' addresses lead to another cluster. Other refusals do not count, because
     * they may only mean that the members have changed.
     */
    @Nullable
    DeniedException lastingRefusal() {
        if (connectFailures.isEmpty() || view.quorum().vouchedBy(linked.size())) {
            return null;
        }
        boolean allFailed = connectFailures.keySet().containsAll(view.ids());
        if (expiry.hasPassed() && (allFailed || view.quorum().outnumbersFaults(count(ConnectFailure::refused)))) {
            return new DeniedException(expiry.warning());
        }
        boolean foreign = allFailed
                && view.quorum().outnumbersFaults(count(ConnectFailure::foreign))
                && count(ConnectFailure::foreign) == count(ConnectFailure::refused);
        return foreign && !lookup.isConfigured() ? denial() : null;
    }

    /**
     * Adds the reasons for the failed connections to an {@link UnavailableException}. If more replicas refuse the
     * client than can be faulty, and the request certainly has not run, it becomes a {@link DeniedException}, since
     * trying again will not help.
     */
    public QuorateException explain(QuorateException failure) {
        if (!(failure instanceof UnavailableException) || connectFailures.isEmpty()) {
            return failure;
        }
        if (view.quorum().outnumbersFaults(count(ConnectFailure::refused)) && !failure.mayHaveRun()) {
            return denial();
        }
        return new UnavailableException(
                String.valueOf(failure.getMessage()).replaceFirst("\\.?$", ".") + reasons(), failure.mayHaveRun());
    }

    private int count(Predicate<ConnectFailure> kind) {
        return (int) connectFailures.values().stream().filter(kind).count();
    }

    private DeniedException denial() {
        return new DeniedException("This client and the replicas do not accept each other." + reasons());
    }

    private String reasons() {
        Map<String, List<Integer>> byReason = new LinkedHashMap<>();
        for (Map.Entry<Integer, ConnectFailure> entry : new TreeMap<>(connectFailures).entrySet()) {
            byReason.computeIfAbsent(entry.getValue().reason(), reason -> new ArrayList<>())
                    .add(entry.getKey());
        }
        StringBuilder reasons = new StringBuilder();
        byReason.forEach((reason, ids) -> reasons.append(" Replica ")
                .append(ids.stream().map(String::valueOf).collect(Collectors.joining(", ")))
                .append(": ")
                .append(reason)
                .append('.'));
        return reasons + lookup.explanation() + (expiry.hasPassed() ? " " + expiry.warning() : "");
    }
}
