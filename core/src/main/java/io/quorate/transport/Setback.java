package io.quorate.transport;

import io.quorate.settings.Text;
import java.net.ConnectException;
import java.nio.channels.ClosedChannelException;
import java.util.Objects;

/**
 * Why an attempt to connect failed.
 *
 * @param refused whether the other end is there, but one of the two does not accept the other
 * @param foreign whether that is because it belongs to another cluster, or speaks another release's wire format
 */
public record Setback(String reason, boolean refused, boolean foreign) {
    Setback(String reason, boolean refused) {
        this(reason, refused, false);
    }

    static Setback of(Throwable cause) {
        Refusal refusal = Refusal.behind(cause);
        if (refusal != null) {
            return new Setback(String.valueOf(refusal.getMessage()), !refusal.isRoutine(), refusal.isForeign());
        }
        if (cause instanceof ClosedChannelException) {
            return new Setback("it closed the connection during the handshake", false);
        }
        if (cause instanceof ConnectException) {
            return new Setback("it accepts no connection", false);
        }
        String text = Text.printable(Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
        return new Setback(text.substring(0, Math.min(text.length(), 200)), false);
    }
}
