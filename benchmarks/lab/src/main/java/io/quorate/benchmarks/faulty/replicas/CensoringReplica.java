package io.quorate.benchmarks.faulty.replicas;

import io.quorate.benchmarks.faulty.FaultyProcessControl;
import java.nio.file.Path;

/** An echo replica that censors one identity when it is told to. It must be replica 0 of four, and lead at that time. */
public final class CensoringReplica {
    /** The name of the identity whose bundles it ignores. */
    public static final String VICTIM = "censored";

    private CensoringReplica() {}

    /** Takes the replica's directory. Each line of its input names a {@link CensorshipMode}. */
    public static void main(String[] arguments) {
        CensoringNetwork network = new TamperedEchoReplica<>(Path.of(arguments[0]), CensoringNetwork::new).start();
        FaultyProcessControl.followLines(line -> network.turnTo(CensorshipMode.valueOf(line)));
        Runtime.getRuntime().halt(0);
    }
}
