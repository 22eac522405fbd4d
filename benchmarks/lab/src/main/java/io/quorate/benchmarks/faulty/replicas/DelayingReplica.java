package io.quorate.benchmarks.faulty.replicas;

import io.quorate.benchmarks.faulty.FaultyProcessControl;
import java.io.IOException;
import java.nio.file.Path;

/** An echo replica that delays its proposals whenever it leads. */
public final class DelayingReplica {
    private DelayingReplica() {}

    /** Takes the replica's directory and the delay in milliseconds. Its last line says what it did. */
    public static void main(String[] arguments) throws IOException {
        DelayingNetwork network = new TamperedEchoReplica<>(Path.of(arguments[0]), DelayingNetwork::new).start();
        FaultyProcessControl.follow(() -> network.delayBy(Long.parseLong(arguments[1])));
        System.out.println("delayed " + network.delayed() + " proposals");
        Runtime.getRuntime().halt(0);
    }
}
