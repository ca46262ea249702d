//! The routines behind statements, operators and functions. The runtime's sources say what each does.

use super::{Effect, Kind, MAX, MIN, Op, Param, fixed, int, out, param};

const INT: Param = int("", MIN, MAX);
const CLAMPED: Param = param("", Kind::Clamped);
const NUMBER: Param = param("", Kind::Number);
const TEXT: Param = param("", Kind::Text);
const ADDRESS: Param = param("", Kind::Address);
const FILE: Param = int("file", 0, 255);
const TO_INT: Param = out("", MIN, MAX);
const TO_NUMBER: Param = param("", Kind::OutNumber);
const TO_TEXT: Param = param("", Kind::OutText);
const BYTE: Param = out("", 0, 255);
const TRUTH: Param = out("", -1, 0);

/// `NAME(parameters) effect`, with `= ROUTINE` where the runtime has another name for it.
macro_rules! ops {
    (@routine $name:ident) => { stringify!($name) };
    (@routine $name:ident $routine:ident) => { stringify!($routine) };
    ($($name:ident $(= $routine:ident)? ($($param:expr),*) $effect:ident;)*) => {
        $(pub const $name: &Op = &Op::new(ops!(@routine $name $($routine)?), &[$($param),*], Effect::$effect);)*
    };
}

// Control flow
ops! {
    JUMP(ADDRESS) Device;
    IF_ZERO(INT, ADDRESS) None;
    IF_NONZERO(INT, ADDRESS) None;
    IF_EQUAL(INT, INT, ADDRESS) None;
    IF_UNEQUAL(INT, INT, ADDRESS) None;
    IF_LESS(INT, INT, ADDRESS) None;
    IF_NOT_LESS(INT, INT, ADDRESS) None;
    INT_TEST(INT, INT, ADDRESS, ADDRESS) None;
    NUMBER_TEST(NUMBER, NUMBER, ADDRESS, ADDRESS) None;
    STRING_TEST(TEXT, TEXT, ADDRESS, ADDRESS) None;
    NEXT_BY_ONE(ADDRESS, INT, ADDRESS) None;
    NEXT_UP(ADDRESS, INT, INT, ADDRESS) None;
    NEXT_DOWN(ADDRESS, INT, INT, ADDRESS) None;
    NUMBER_NEXT(NUMBER, NUMBER, NUMBER, ADDRESS, ADDRESS) Fails;
    GOSUB(ADDRESS) Device;
    RETURN() Device;
    SWITCH(INT) Device;
    SWITCH_GOSUB(INT, ADDRESS) Device;
    RESTART(ADDRESS) Device;
    LOOP_FOREVER() Device;
    ENTER_NATIVE(ADDRESS) Device;
    MARK_STACK(TO_INT) Device;
    DROP_TO_MARK(INT) Device;
    CHECK_ABOVE_MARK(INT) Device;
}

// Errors, breaks and time
ops! {
    ON_ERROR(ADDRESS) State;
    FORGET_ERROR() Device;
    ON_WARNING(INT) State;
    ON_BREAK(INT) State;
    BREAK() Device;
    BREAKPOINT(TO_INT) Device;
    SET_TRACE(INT) State;
    SET_CHAINED(INT) State;
    TRACE_LINE() Device;
    BEGIN_DELAY() Device;
    SPEND(INT) Device;
}

// Integers
ops! {
    INT_MOVE(INT, TO_INT) None;
    INT_INCREASE(INT, TO_INT) None;
    INT_ADD(INT, INT, TO_INT) None;
    INT_SUBTRACT(INT, INT, TO_INT) None;
    INT_MULTIPLY(INT, INT, TO_INT) None;
    WIDE_MULTIPLY(INT, INT, TO_NUMBER) None;
    INT_DIVIDE(INT, INT, TO_INT) None;
    INT_SHIFT_RIGHT(INT, INT, TO_INT) None;
    INT_AND(INT, INT, TO_INT) None;
    INT_OR(INT, INT, TO_INT) None;
    INT_XOR(INT, INT, TO_INT) None;
    INT_MAX(INT, INT, TO_INT) None;
    INT_MIN(INT, INT, TO_INT) None;
    INT_ABS(INT, TO_INT) None;
    INT_SIGN(INT, TO_INT) None;
    INT_POWER(INT, INT, TO_INT) None;
    INT_ROOT(INT, out("", 0, 181)) Fails;
    INT_RANDOM(INT, TO_INT) State;
    INT_CLAMP = INT_MOVE(CLAMPED, TO_INT) None;
}

// Numbers of any kind
ops! {
    NUMBER_MOVE(NUMBER, TO_NUMBER) None;
    NUMBER_INCREASE(NUMBER, TO_NUMBER) Fails;
    NUMBER_ADD(NUMBER, NUMBER, TO_NUMBER) Fails;
    NUMBER_SUBTRACT(NUMBER, NUMBER, TO_NUMBER) Fails;
    NUMBER_MULTIPLY(NUMBER, NUMBER, TO_NUMBER) Fails;
    NUMBER_SCALE(NUMBER, NUMBER, TO_NUMBER) Fails;
    DIVIDE = FDIV(NUMBER, NUMBER, TO_NUMBER) Fails;
    NUMBER_FLOOR_DIVIDE(NUMBER, NUMBER, TO_NUMBER) Fails;
    NUMBER_MAX = NUMBER_EXTREME(NUMBER, NUMBER, fixed(1), TO_NUMBER) None;
    NUMBER_MIN = NUMBER_EXTREME(NUMBER, NUMBER, fixed(-1), TO_NUMBER) None;
    NUMBER_NEGATE = FNEG(NUMBER, TO_NUMBER) None;
    NUMBER_ABS = FABS(NUMBER, TO_NUMBER) None;
    NUMBER_FLOOR = FINT(NUMBER, TO_NUMBER) None;
    NUMBER_SIGN(NUMBER, TO_INT) None;
    NUMBER_ROUND(NUMBER, ADDRESS, TO_INT) Fails;
    POWER = FPOW(NUMBER, NUMBER, TO_NUMBER) Fails;
    SQR = FSQR(NUMBER, TO_NUMBER) Fails;
    EXP = FEXP(NUMBER, TO_NUMBER) Fails;
    LOG = FLOG(NUMBER, TO_NUMBER) Fails;
    SIN = FSIN(NUMBER, TO_NUMBER) Fails;
    COS = FCOS(NUMBER, TO_NUMBER) Fails;
    TAN = FTAN(NUMBER, TO_NUMBER) Fails;
    ATN = FATN(NUMBER, TO_NUMBER) None;
    RND = FRND(TO_NUMBER) State;
    RANDOM_BELOW = NUMBER_RANDOM_BELOW(NUMBER, TO_NUMBER) State;
    RANDOM_INT = RND_BELOW(INT, TO_INT) State;
    SEED = FSEED(NUMBER) State;
    RANDOMIZE = FSTIR() State;
}

// Arrays and DATA
ops! {
    ELEMENT(CLAMPED, ADDRESS, TO_INT) Fails;
    ELEMENT2(CLAMPED, CLAMPED, ADDRESS, TO_INT) Fails;
    ELEMENT_FURTHER(CLAMPED, TO_INT) Fails;
    NOTE_FRACTION(NUMBER, ADDRESS) State;
    RESTORE(ADDRESS) State;
    READ_INT(TO_INT) State;
    READ_NUMBER(TO_NUMBER) State;
    READ_STRING(TO_TEXT) State;
}

// Strings
ops! {
    STRING_SET(TEXT, ADDRESS) State;
    STRING_POINT(TEXT, ADDRESS) State;
    STRING_APPEND(TEXT, ADDRESS) State;
    FAR_SET(TEXT, ADDRESS) State;
    FAR_POINT(TEXT, ADDRESS) State;
    FAR_FETCH(ADDRESS, TO_TEXT) None;
    CONCATENATE(TEXT, TEXT, TO_TEXT) Fails;
    SEGMENT(TEXT, int("start", 1, MAX), int("length", 0, MAX), TO_TEXT) None;
    CODE_AT(TEXT, int("start", 1, MAX), BYTE) Fails;
    CODE_OR_NONE(TEXT, int("start", 1, MAX), out("", -1, 255)) None;
    LENGTH(TEXT, BYTE) None;
    CHARACTER(int("code", 0, MAX), TO_TEXT) None;
    POSITION_OF(TEXT, TEXT, int("start", 1, MAX), BYTE) None;
    REPEAT(TEXT, int("count", 0, MAX), TO_TEXT) Fails;
    INT_TO_STRING(INT, TO_TEXT) None;
    NUMBER_TO_STRING(NUMBER, TO_TEXT) None;
    VALUE(TEXT, TO_NUMBER) Fails;
    INT_VALUE(TEXT, TO_INT) None;
}

// PRINT and DISPLAY
ops! {
    PRINT_STRING(TEXT) Prints;
    PRINT_LINE(TEXT) Prints;
    PRINT_INT(INT) Prints;
    PRINT_NUMBER(NUMBER) Prints;
    PRINT_NEWLINE() Prints;
    PRINT_ZONE() Prints;
    PRINT_TAB(INT) Prints;
    PRINT_HOLD() Prints;
    BEGIN_ITEM() Prints;
    END_ITEM() Prints;
    BEGIN_USING(TEXT) Prints;
    USING_NUMBER(NUMBER) Prints;
    USING_STRING(TEXT) Prints;
    END_USING() Prints;
    PRINT_TO_SCREEN() Device;
    DISPLAY_AT(int("row", MIN, MAX), int("column", MIN, MAX)) Device;
    DISPLAY_SIZE(INT) Device;
    END_DISPLAY() Device;
    END_FIELD(INT) Device;
    CLEAR() Device;
    SET_PATTERNS(INT, TEXT) Device;
    BEGIN_BATCH() Device;
    END_BATCH() Device;
    RING_PUT(int("row", 1, 24), int("column", 1, 32), int("code", 0, MAX)) Device;
    RING_GET(int("row", 1, 24), int("column", 1, 32), BYTE) Device;
}

// The keyboard
ops! {
    INPUT_LINE(TEXT, TRUTH) Device;
    FIELD_NUMBER(TO_NUMBER) State;
    FIELD_STRING(TO_TEXT) State;
    LINPUT(TO_TEXT) Device;
    REST_OF_LINE(TO_TEXT) State;
    VALIDATE(TEXT) State;
    ACCEPT(INT, TRUTH) Device;
}

// Sound and memory
ops! {
    BEEP() Device;
    BEGIN_SOUND() State;
    ADD_VOICE(INT, int("volume", 0, 30)) State;
    ADD_ANY_VOICE(NUMBER, int("volume", 0, 30)) State;
    END_SOUND(int("duration", -4250, 4250)) Device;
    PLAY_SOUND(INT, TEXT) Device;
    SET_ADDRESS(INT) State;
    POKE_AT(INT, INT) Device;
    POKE_NEXT(INT) Device;
    PEEK_AT(INT, BYTE) Device;
    PEEK_NEXT(BYTE) Device;
}

// Speech
ops! {
    SAY_WORD_STRING(TEXT) Device;
    SAY_DATA(TEXT) Device;
    SPEECH_DATA(TEXT, TO_TEXT) Device;
}

// The user's machine code
ops! {
    INIT_LOW_MEMORY() Device;
    PASS_NUMBER(NUMBER, INT) Device;
    PASSED_NUMBER(INT, TO_NUMBER) Device;
    PASS_STRING(TEXT) Device;
    PASSED_STRING(TO_TEXT) Device;
    WANTED_ELEMENT(TO_INT) Device;
    START_LINK(TEXT, TEXT, BYTE) Device;
    RESUME_LINK(BYTE) Device;
}

// Files
ops! {
    OPEN(FILE, TEXT, INT, int("length", 0, 255), int("records", 0, MAX)) Device;
    CLOSE(FILE, INT) Device;
    DELETE_FILE(TEXT) Device;
    RUN_FILE(TEXT) Device;
    CHOOSE_FILE(FILE) Device;
    SEEK_RECORD(int("record", 0, MAX)) Device;
    REWIND_FILE(INT) Device;
    END_OF_FILE(FILE, out("", -1, 1)) Device;
    RECORD_NUMBER(FILE, out("", 0, MAX)) Device;
    PRINT_TO_FILE(FILE) Device;
    BEGIN_RECORD() Device;
    END_FILE_PRINT() Device;
    FILE_PRINT_NUMBER(NUMBER) Device;
    FILE_PRINT_STRING(TEXT) Device;
    FILE_PRINT_ZONE() Device;
    FILE_PRINT_TAB(INT) Device;
    INPUT_FROM_FILE(FILE) Device;
    BEGIN_FIELDS() Device;
    KEEP_FIELDS() Device;
    FILE_NUMBER_FIELD(TO_NUMBER) Device;
    FILE_STRING_FIELD(TO_TEXT) Device;
    FILE_LINE(TO_TEXT) Device;
}
