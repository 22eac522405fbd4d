package io.quorate.membership;

/**
 * The newest view that has been proven to this replica, or that came with its keys. It determines whom the replica
 * connects to, and may be far ahead of the replica's log. The ordering thread advances it, and any thread may read it.
 */
public final class KnownView {
    private volatile View view;

    public KnownView(View view) {
        this.view = view;
    }

    public View get() {
        return view;
    }

    public void advance(View later) {
        if (later.number() > view.number()) {
            view = later;
        }
    }
}
