package io.quorate.maintenance;

import io.quorate.Verification;
import java.util.List;

/** The outcome of a verification. */
public record Findings(List<String> damage, List<String> notes) implements Verification {
    public Findings {
        damage = List.copyOf(damage);
        notes = List.copyOf(notes);
    }
}
