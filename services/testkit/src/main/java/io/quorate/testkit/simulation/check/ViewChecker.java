package io.quorate.testkit.simulation.check;

import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.vote.LogRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks membership. Each decided view must have enough members for its f, must have valid weights, and must come from
 * a change that the administrator signed or from a rejoin that keeps the members. No correct replica or client may
 * accept a view that was never decided.
 */
public final class ViewChecker {
    private final Consumer<String> violations;
    private final List<View> views = new ArrayList<>();
    private final Set<Digest> signed = new HashSet<>();
    private @Nullable Digest clusterId;

    public ViewChecker(View first, Consumer<String> violations) {
        this.violations = violations;
        views.add(first);
    }

    /** Returns the newest view that any replica has decided. */
    public View current() {
        return views.get(views.size() - 1);
    }

    public List<View> all() {
        return views;
    }

    /** Returns the cluster's id, or null until a batch has been decided. */
    public @Nullable Digest clusterId() {
        return clusterId;
    }

    /** Records that the administrator has signed this change. */
    public void onSigned(ReconfigurationBundle change) {
        signed.add(change.digest());
    }

    public void onAppend(LogRecord record) {
        if (!(record instanceof LogRecord.Decided decided)) {
            return;
        }
        Batch batch = decided.decision().batch();
        clusterId = batch.header().clusterId();
        View next = batch.header().nextView();
        if (next == null || next.number() != views.size()) {
            return;
        }
        View last = current();
        views.add(next);
        Bundle cause = batch.bundles().isEmpty() ? null : batch.bundles().get(0);
        if (next.members().size() <= (next.model() == FaultModel.BYZANTINE ? 3 : 2) * next.f()) {
            violations.accept("View " + next.number() + " has too few members for its f");
        } else if (!hasValidWeights(next, last, cause)) {
            violations.accept("View " + next.number() + " has the weights " + next.heavy() + ", which it must not");
        } else if (cause instanceof RejoinBundle ? !next.everyone().equals(last.everyone()) : !isSigned(cause)) {
            violations.accept("View " + next.number() + " is a change that the administrator never signed");
        }
    }

    private static boolean hasValidWeights(View next, View last, @Nullable Bundle cause) {
        if (cause instanceof ReconfigurationBundle change && change.amendment() instanceof ViewAmendment.Weigh) {
            return next.heavy().isEmpty()
                    || (next.model() == FaultModel.BYZANTINE
                            && Set.copyOf(next.heavy()).size() == 2 * next.f()
                            && next.ids().containsAll(next.heavy()));
        }
        boolean resized =
                next.f() != last.f() || next.members().size() != last.members().size();
        return next.heavy().equals(resized ? List.of() : last.heavy());
    }

    private boolean isSigned(@Nullable Bundle cause) {
        return cause != null && signed.contains(cause.digest());
    }

    /** Checks a view that a correct replica or client has accepted as proven. */
    public void onBelieved(String who, View view) {
        if (view.number() >= views.size() || !view.equals(views.get((int) view.number()))) {
            violations.accept(who + " believes in a view " + view.number() + " that was never decided");
        }
    }
}
