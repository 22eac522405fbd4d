package io.quorate.execution;

import io.quorate.Command;
import io.quorate.chain.Order;
import io.quorate.chain.Slot;
import org.jspecify.annotations.Nullable;

/** The {@link Command} that a service is given: a step with a payload and a caller, which the service may park. */
final class Invocation extends Turn implements Command {
    private final byte[] payload;
    private final Origin origin;
    private final long bundle;
    private final int index;

    @Nullable
    Parked parked;

    Invocation(Steps steps, long position, byte[] payload, Origin origin, long bundle, int index) {
        super(steps, position, origin.identity(), false);
        this.payload = payload;
        this.origin = origin;
        this.bundle = bundle;
        this.index = index;
    }

    @Override
    public byte[] payload() {
        return payload;
    }

    @Override
    public String caller() {
        return origin.identity();
    }

    @Override
    public boolean byAdministrator() {
        return origin.identity().equals(Order.ADMINISTRATOR);
    }

    @Override
    public long session() {
        return origin.number();
    }

    @Override
    public int maxResultBytes() {
        Moment moment = steps().moment;
        return moment.heap() == null ? Integer.MAX_VALUE : Results.mostBytes(moment.sizeLimit(origin.maxReplyBytes()));
    }

    @Override
    public long park() {
        Parking parking = steps().agenda.parking;
        if (parked == null) {
            parking.requireRoom(origin, steps().moment.heap());
            parked = new Parked(position(), origin, new Slot(bundle, index));
            parking.add(parked);
        }
        return position();
    }
}
