package io.quorate.testkit.simulation;

import io.quorate.chain.Change;
import io.quorate.membership.Amendment;
import io.quorate.membership.Member;
import io.quorate.membership.View;

/**
 * The kinds of membership change that an administrator makes. The constants' names appear in the output of
 * {@code scripts/simulate}.
 */
public enum Shift {
    ADD,
    REMOVE,
    REPLACE,
    MOVE,
    SET_F,
    LEAD,
    UPGRADE,
    WEIGH;

    static Shift of(Change change, View before) {
        Amendment amendment = change.amendment();
        if (amendment instanceof Amendment.Enlist enlist) {
            Member member = enlist.member();
            return before.listed(member.id()) == null ? ADD : before.lists(member) ? MOVE : REPLACE;
        }
        if (amendment instanceof Amendment.Weigh) {
            return WEIGH;
        }
        if (amendment instanceof Amendment.Remove) {
            return REMOVE;
        }
        return amendment instanceof Amendment.SetF ? SET_F : amendment instanceof Amendment.Upgrade ? UPGRADE : LEAD;
    }
}
