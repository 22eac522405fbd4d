package io.quorate.testkit.simulation;

import io.quorate.QuorateException;
import io.quorate.SessionExpiredException;
import io.quorate.chain.Operation;
import io.quorate.chain.Order;
import io.quorate.client.Call;
import io.quorate.crypto.Digest;
import io.quorate.testkit.simulation.world.Party;

/** Gives one order, with the production client and the administrator's identity, and leaves. */
final class Administrator extends Call {
    private final Stage stage;
    private final String name;
    private final SimulatedClient client;

    private Administrator(Stage stage, String name, SimulatedClient client) {
        super(Operation.ADMINISTER, new Order(name, Digest.ZERO).toBytes(), Long.MAX_VALUE);
        this.stage = stage;
        this.name = name;
        this.client = client;
    }

    /** Once the order is acknowledged, the name is in {@link Stage#revoked}. */
    static void revoke(Stage stage, String name) {
        SimulatedClient client = new SimulatedClient(stage, stage.newAddress(Order.ADMINISTRATOR));
        stage.wires.add(client);
        client.start();
        client.submit(new Administrator(stage, name, client));
    }

    @Override
    protected void succeed(byte[] result) {
        stage.world.trace().note(Party.name(client.address()), "has revoked " + name);
        stage.revoked.add(name);
        client.close();
    }

    @Override
    protected void fail(QuorateException failure) {
        if (!(failure instanceof SessionExpiredException)) {
            stage.world.fail("An administrator's order failed: " + failure);
        }
        client.close();
    }
}
