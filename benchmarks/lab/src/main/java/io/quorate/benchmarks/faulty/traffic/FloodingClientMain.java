package io.quorate.benchmarks.faulty.traffic;

import io.quorate.Client;
import io.quorate.Credentials;
import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.identity.CredentialsPem;
import io.quorate.identity.PartyIdentity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

/**
 * The process that floods an echo cluster with one kind of {@link FloodKind}, under an identity of its own. It refuses to
 * run against a cluster that is not on loopback.
 */
public final class FloodingClientMain {
    private FloodingClientMain() {}

    /** Takes a file of credentials, a {@link FloodKind} and a large command's size. Its last line says what it did. */
    public static void main(String[] arguments) throws IOException {
        Credentials credentials = Credentials.fromPem(Files.readString(Path.of(arguments[0])));
        PartyIdentity identity = CredentialsPem.decode(credentials, arguments[0]);
        RawLink.requireLoopback(identity);
        FloodKind flood = FloodKind.valueOf(arguments[1]);
        byte[] command =
                new byte[flood == FloodKind.LARGE || flood == FloodKind.RAW_LARGE ? Integer.parseInt(arguments[2]) : 0];
        if (flood == FloodKind.EMPTY || flood == FloodKind.LARGE) {
            throughLibrary(credentials, command);
        } else {
            RawFlood raw = new RawFlood(identity, flood, command);
            FaultyProcessControl.follow(raw::start);
            System.out.println(raw);
        }
        Runtime.getRuntime().halt(0);
    }

    private static void throughLibrary(Credentials credentials, byte[] command) throws IOException {
        Client client = Client.builder()
                .credentials(credentials)
                .timeout(Duration.ofHours(1))
                .connect();
        LongAdder completed = new LongAdder();
        LongAdder failed = new LongAdder();
        FaultyProcessControl.follow(() -> FaultyProcessControl.background("flood", () -> {
            while (true) {
                var unused = client.submit(command)
                        .whenComplete((reply, failure) -> (failure == null ? completed : failed).increment());
            }
        }));
        System.out.println(completed + " commands completed and " + failed + " failed");
    }
}
