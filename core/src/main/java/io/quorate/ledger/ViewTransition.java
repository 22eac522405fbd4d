package io.quorate.ledger;

import static java.util.Objects.requireNonNull;

import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.protocol.batch.RejoinBundle;
import java.util.List;

/**
 * Decides whether an administrator's change or a replica's REJOIN may end the current view, and computes the next view.
 */
final class ViewTransition {
    private ViewTransition() {}

    static boolean allows(Ledger ledger, Bundle bundle) {
        View view = ledger.view();
        if (bundle instanceof ReconfigurationBundle change) {
            return change.fits(view)
                    && !ledger.views().bringsKeyBack(change.amendment().applyTo(view));
        }
        RejoinBundle rejoin = (RejoinBundle) bundle;
        int id = rejoin.replica();
        return rejoin.view() == view.number()
                && view.listed(id) != null
                // A learner is promoted only once, so promotions need no rate limit.
                && (rejoin.promotes() ? view.member(id) == null : ledger.mayRejoin(id));
    }

    /** The view after the next instance, whose batch is this bundle alone. */
    static View after(Ledger ledger, Bundle bundle, int proposer) {
        View view = ledger.view();
        View next = view;
        int named = ReconfigurationBundle.ANY_LEADER;
        if (bundle instanceof ReconfigurationBundle change) {
            next = change.amendment().applyTo(view);
            named = change.leader();
        } else if (bundle instanceof RejoinBundle rejoin && rejoin.promotes()) {
            next = view.promoting(requireNonNull(view.listed(rejoin.replica())));
        }
        return next.renewed(
                ledger.instance() + 1,
                named == ReconfigurationBundle.ANY_LEADER ? nextLeader(view, next, proposer) : named);
    }

    /**
     * Picks the next view's first leader: the proposer if it remains with the same keys, and otherwise the next member
     * who does.
     */
    private static int nextLeader(View view, View next, int proposer) {
        List<Member> members = view.members();
        for (int i = 0; i < members.size(); i++) {
            Member candidate = members.get(Math.floorMod(view.indexOf(proposer) + i, members.size()));
            if (next.lists(candidate)) {
                return candidate.id();
            }
        }
        return next.members().get(0).id();
    }
}
