package io.quorate.membership;

/**
 * The newest view that a replica has had proven, or was given with its keys. It says whom to talk to, and may be far
 * ahead of the replica's log. Ordering advances it, and any thread reads it.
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
