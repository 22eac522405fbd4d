package io.quorate.ordering.views;

import io.quorate.membership.View;

/** Hears of the changes of membership that concern this replica. It is called on the ordering thread and must not wait. */
public interface ViewListener {
    /** A newer view has been proven, and it lists this replica. */
    void onView(View view);

    /** This replica is not in this view, and the members of that view no longer need it. */
    void onRemoved(View view);
}
