package io.quorate.transport;

import io.quorate.text.UntrustedText;
import io.quorate.transport.tls.ConnectionRefusal;
import java.net.ConnectException;
import java.nio.channels.ClosedChannelException;
import java.util.Objects;

/**
 * Why an attempt to connect failed.
 *
 * @param refused whether the other end is there, but one of the two does not accept the other
 * @param foreign whether that is because it belongs to another cluster, or speaks another release's wire format
 */
public record ConnectFailure(String reason, boolean refused, boolean foreign) {
    ConnectFailure(String reason, boolean refused) {
        this(reason, refused, false);
    }

    static ConnectFailure of(Throwable cause) {
        ConnectionRefusal refusal = ConnectionRefusal.behind(cause);
        if (refusal != null) {
            return new ConnectFailure(String.valueOf(refusal.getMessage()), !refusal.isRoutine(), refusal.isForeign());
        }
        if (cause instanceof ClosedChannelException) {
            return new ConnectFailure("it closed the connection during the handshake", false);
        }
        if (cause instanceof ConnectException) {
            return new ConnectFailure("it accepts no connection", false);
        }
        String text = UntrustedText.printable(Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
        return new ConnectFailure(text.substring(0, Math.min(text.length(), 200)), false);
    }
}
