package io.quorate.runtime;

import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.UnavailableException;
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
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Which replicas a client reaches, and why not the others. Any thread may ask. */
final class Reach {
    private final Supplier<String> lookups;
    private volatile View view;
    private final Set<Integer> linked = ConcurrentHashMap.newKeySet();
    private final Map<Integer, Setback> setbacks = new ConcurrentHashMap<>();

    /** The supplier says what is wrong with the lookup routes. */
    Reach(View view, Supplier<String> lookups) {
        this.view = view;
        this.lookups = lookups;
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

    /** Adds to "unavailable" what the connections know. Refused credentials are a denial, which no retry will mend. */
    QuorateException explain(QuorateException failure) {
        if (!(failure instanceof UnavailableException) || setbacks.isEmpty()) {
            return failure;
        }
        Map<String, List<Integer>> byReason = new LinkedHashMap<>();
        int refusing = 0;
        for (Map.Entry<Integer, Setback> entry : new TreeMap<>(setbacks).entrySet()) {
            byReason.computeIfAbsent(entry.getValue().reason(), reason -> new ArrayList<>())
                    .add(entry.getKey());
            refusing += entry.getValue().refused() ? 1 : 0;
        }
        StringBuilder reasons = new StringBuilder();
        byReason.forEach((reason, ids) -> reasons.append(" Replica ")
                .append(ids.stream().map(String::valueOf).collect(Collectors.joining(", ")))
                .append(": ")
                .append(reason)
                .append('.'));
        reasons.append(lookups.get());
        boolean denied = view.quorum().outnumbersFaults(refusing) || (refusing > 0 && linked.isEmpty());
        if (denied && !failure.mayHaveRun()) {
            return new DeniedException("This client and the replicas do not accept each other." + reasons);
        }
        return new UnavailableException(
                String.valueOf(failure.getMessage()).replaceFirst("\\.?$", ".") + reasons, failure.mayHaveRun());
    }
}
