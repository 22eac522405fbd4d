package io.quorate.runtime;

import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.UnavailableException;
import io.quorate.identity.Expiry;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.transport.Setback;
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
final class Reach {
    private final Expiry expiry;
    private final Lookup lookup;
    private volatile View view;
    private final Set<Integer> linked = ConcurrentHashMap.newKeySet();
    private final Map<Integer, Setback> setbacks = new ConcurrentHashMap<>();

    Reach(View view, Expiry expiry, Lookup lookup) {
        this.view = view;
        this.expiry = expiry;
        this.lookup = lookup;
    }

    void onView(View next) {
        for (Member member : view.everyone()) {
            if (!next.lists(member)) {
                linked.remove(member.id());
                setbacks.remove(member.id());
            }
        }
        view = next;
    }

    /** Whether the last attempt to connect has failed for so many members that the rest are not a quorum. */
    boolean isCutOff() {
        View current = view;
        return !current.quorum()
                .reachedBy(current.ids().stream()
                        .filter(id -> !setbacks.containsKey(id))
                        .toList());
    }

    boolean isAnyRefusing() {
        return setbacks.values().stream().anyMatch(Setback::refused);
    }

    void onLink(int replica, boolean up) {
        if (up) {
            linked.add(replica);
            setbacks.remove(replica);
        } else {
            linked.remove(replica);
        }
    }

    void onSetback(int replica, Setback setback) {
        setbacks.put(replica, setback);
    }

    String silenceOf(int replica) {
        Setback setback = setbacks.get(replica);
        return setback == null ? "it did not answer" : setback.reason();
    }

    /**
     * Returns the reason why no call can succeed however long it waits, or null if none is known. Either this client's
     * certificate has expired, or the members' addresses lead to another cluster. Other refusals do not count, because
     * they may only mean that the members have changed.
     */
    @Nullable
    DeniedException lastingRefusal() {
        if (setbacks.isEmpty() || view.quorum().vouchedBy(linked.size())) {
            return null;
        }
        boolean allFailed = setbacks.keySet().containsAll(view.ids());
        if (expiry.hasPassed() && (allFailed || view.quorum().outnumbersFaults(count(Setback::refused)))) {
            return new DeniedException(expiry.warning());
        }
        boolean foreign = allFailed
                && view.quorum().outnumbersFaults(count(Setback::foreign))
                && count(Setback::foreign) == count(Setback::refused);
        return foreign && !lookup.isConfigured() ? denial() : null;
    }

    /**
     * Adds the reasons for the failed connections to an {@link UnavailableException}. If more replicas refuse the
     * client than can be faulty, and the request certainly has not run, it becomes a {@link DeniedException}, since
     * trying again will not help.
     */
    QuorateException explain(QuorateException failure) {
        if (!(failure instanceof UnavailableException) || setbacks.isEmpty()) {
            return failure;
        }
        if (view.quorum().outnumbersFaults(count(Setback::refused)) && !failure.mayHaveRun()) {
            return denial();
        }
        return new UnavailableException(
                String.valueOf(failure.getMessage()).replaceFirst("\\.?$", ".") + reasons(), failure.mayHaveRun());
    }

    private int count(Predicate<Setback> kind) {
        return (int) setbacks.values().stream().filter(kind).count();
    }

    private DeniedException denial() {
        return new DeniedException("This client and the replicas do not accept each other." + reasons());
    }

    private String reasons() {
        Map<String, List<Integer>> byReason = new LinkedHashMap<>();
        for (Map.Entry<Integer, Setback> entry : new TreeMap<>(setbacks).entrySet()) {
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
