package io.quorate.maintenance;

import io.quorate.Verification;
import java.util.List;

/** The damage and the notes that verifying a backup or a stopped replica produced. */
public record VerificationFindings(List<String> damage, List<String> notes) implements Verification {
    public VerificationFindings {
        damage = List.copyOf(damage);
        notes = List.copyOf(notes);
    }
}
