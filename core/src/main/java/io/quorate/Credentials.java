package io.quorate;

import static java.util.Objects.requireNonNull;

/** What one replica or client needs to take part in a cluster: its private keys and a view to start from. */
public final class Credentials {
    private final String pem;

    private Credentials(String pem) {
        this.pem = pem;
    }

    /** Wraps text from {@link #toPem}. It is checked when a replica or client starts with it. */
    public static Credentials fromPem(String pem) {
        return new Credentials(requireNonNull(pem, "pem"));
    }

    /** The credentials as text, for a secret store. It holds private keys, unless it is of a replica that made its own. */
    public String toPem() {
        return pem;
    }
}
