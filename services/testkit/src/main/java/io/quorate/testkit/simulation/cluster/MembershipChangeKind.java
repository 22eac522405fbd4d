package io.quorate.testkit.simulation.cluster;

import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;
import io.quorate.protocol.batch.ReconfigurationBundle;

/**
 * The kinds of membership change that an administrator makes. The constants' names appear in the output of
 * {@code scripts/simulate}.
 */
public enum MembershipChangeKind {
    ADD,
    REMOVE,
    REPLACE,
    MOVE,
    SET_F,
    LEAD,
    UPGRADE,
    WEIGH;

    public static MembershipChangeKind of(ReconfigurationBundle change, View before) {
        ViewAmendment amendment = change.amendment();
        if (amendment instanceof ViewAmendment.Enlist enlist) {
            Member member = enlist.member();
            return before.listed(member.id()) == null ? ADD : before.lists(member) ? MOVE : REPLACE;
        }
        if (amendment instanceof ViewAmendment.Weigh) {
            return WEIGH;
        }
        if (amendment instanceof ViewAmendment.Remove) {
            return REMOVE;
        }
        return amendment instanceof ViewAmendment.SetF
                ? SET_F
                : amendment instanceof ViewAmendment.Upgrade ? UPGRADE : LEAD;
    }
}
