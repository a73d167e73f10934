#include "engines/mysql/mysql.h"
