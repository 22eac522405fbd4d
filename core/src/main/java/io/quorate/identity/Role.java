package io.quorate.identity;

import java.util.Locale;

/** What a certificate's holder is. The subject's organisational unit says it, so that none passes for another. */
public enum Role {
    AUTHORITY,
    REPLICA,
    CLIENT;

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
