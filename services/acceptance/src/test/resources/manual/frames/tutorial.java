import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.codec.*;
import java.nio.charset.StandardCharsets;

/** The shell frame compiles the page's files as they stand. This one checks what the prose says of them. */
public class Examples extends SnippetFixtures {
    //@ swap import => //
    //@ run record Deposit

    //@ swap import => //
    //@ swap public class Bank => abstract static class Unfinished
    //@ swap private final => final
    //@ run class Bank implements

    static class Bank extends Unfinished {
        //@ run void snapshot
    }

    static class BankThatNeverClears extends Unfinished {
        //@ swap balances.clear(); => // Left out.
        //@ run void snapshot
    }

    //@ swap import => //
    //@ swap public class => static class
    //@ swap Bank::new => BankThatNeverClears::new
    //@ swap System.out.println => fail
    //@ run class BankTest

    //@ swap import => //
    //@ swap static void => void
    //@ run class Teller

    public void theTellerPrintsTheBalance() throws MalformedException {
        cluster(Bank::new);
        new Teller().main(new String[] {"ada", "500"});
        assertThat(printed).containsExactly("ada has 500");
    }

    public void anAmountOutOfRangeIsRefused() {
        Client client = solo(Bank::new).client("ada");
        assertThatThrownBy(() -> client.invoke(new Deposit("ada", -1).toBytes())).isInstanceOf(RefusedException.class);
    }

    public void theCheckCatchesTheSuggestedMistake() {
        assertThatThrownBy(() -> BankTest.main(new String[0])).hasMessageContaining("does not replace the whole state");
    }
}
